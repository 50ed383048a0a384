"""The admin's pages for manifests."""

import re
from typing import get_args
from urllib.parse import urlsplit

from litestar import get, post
from litestar.params import FromQuery
from msgspec import to_builtins

from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.events import Source
from workprint.contract.manifests import DEFAULT_MANIFEST_ID, AiFeature, Manifest
from workprint.contract.reading import read_fields
from workprint.server.requests import AppRequest
from workprint.sessions import manifests

_LISTS = ("allowed_ai_providers", "allowed_sites", "allowed_models")


@get("/admin/manifests", sync_to_thread=True)
def manifest_list(request: AppRequest) -> Page:
    return page(request, "admin/manifests.html", manifests=manifests.list_manifests(request.db))


@get("/admin/manifests/edit", sync_to_thread=True)
def edit_manifest(request: AppRequest, manifest: FromQuery[str] = "") -> Page:
    """The form for a manifest. Without an id it is for a new one, filled in from the default manifest."""
    with request.db.read() as connection:
        fields = _as_form(manifests.get_manifest(connection, manifest or DEFAULT_MANIFEST_ID))
    blank = {} if manifest else {"id": "", "name": "", "task_prompt": "", "new": "on"}
    return page(request, "admin/manifest.html", form=fields | blank)


@post("/admin/manifests")
@once
def save_manifest(request: AppRequest, data: Form) -> Page:
    try:
        known = {manifest.id: manifest for manifest in manifests.list_manifests(request.db)}
        before = known.get(data.get("id", ""))
        if before and "new" in data:
            raise Conflict(f"There is already a manifest {before.id}. Choose another id, or edit that one.")
        manifests.save_manifest(request.db, request.user, _from_form(data, before or known[DEFAULT_MANIFEST_ID]))
    except (BadInput, Conflict) as error:
        return page(request, "admin/manifest.html", status=error.status, problem=str(error), form=data)
    return redirect("/admin/manifests", said="The manifest is saved. Sessions that have started keep their own copy.")


def _as_form(manifest: Manifest) -> dict[str, str]:
    fields = {
        name: str(getattr(manifest, name)) for name in ("id", "name", "task_prompt", "language", "ai_token_budget")
    }
    fields |= {name: "\n".join(getattr(manifest, name)) for name in _LISTS}
    ticked = [*manifest.required_streams, *["screenshots"] * manifest.evidence_settings.screenshots_enabled]
    return fields | dict.fromkeys([*ticked, *manifest.allowed_ai_features], "on")


def _from_form(form: dict[str, str], before: Manifest) -> Manifest:
    """Builds a manifest from the form. Settings that the form has no field for are kept from `before`."""
    fields = to_builtins(before) | {name: form.get(name, "") for name in ("id", "name", "language", "ai_token_budget")}
    fields |= {name: re.findall(r"[^\s,;]+", form.get(name, "")) for name in _LISTS}
    fields["task_prompt"] = form.get("task_prompt", "").replace("\r\n", "\n")
    fields["allowed_sites"] = [_host(site) for site in fields["allowed_sites"]]
    fields["required_streams"] = [source for source in get_args(Source) if source in form]
    fields["allowed_ai_features"] = [feature for feature in get_args(AiFeature) if feature in form]
    fields["evidence_settings"]["screenshots_enabled"] = "screenshots" in form
    return read_fields(fields, Manifest)


def _host(site: str) -> str:
    """Reduces a pasted URL to its host name. A whole URL would match no site, so every visit would be flagged."""
    try:
        return urlsplit(site if "//" in site else f"//{site}").hostname or site
    except ValueError:
        raise BadInput(f"{site} is not the name of a site. Write it like docs.python.org.") from None


ROUTES = [manifest_list, edit_manifest, save_manifest]
