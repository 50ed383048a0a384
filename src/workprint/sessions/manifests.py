"""The built-in manifests, and those that an admin adds."""

from sqlalchemy import Connection, bindparam, select, update

from workprint.accounts.audit import audit
from workprint.accounts.principals import Principal
from workprint.contract.errors import NotFound
from workprint.contract.events import Source
from workprint.contract.manifests import DEFAULT_MANIFEST_ID, Manifest
from workprint.store.database import Database, insert_if_absent
from workprint.store.tables.sessions import manifests
from workprint.synthetic.task import TASK_PROMPT

SITES = [
    "chat.openai.com",
    "chatgpt.com",
    "claude.ai",
    "gemini.google.com",
    "stackoverflow.com",
    "developer.mozilla.org",
    "docs.python.org",
    "www.google.com",
]
PROVIDERS = ["openai", "anthropic", "google"]

_ALL = select(manifests.c.manifest).order_by(manifests.c.id)
_ONE = _ALL.where(manifests.c.id == bindparam("id"))


def _built_in(manifest_id: str, name: str, *streams: Source) -> Manifest:
    return Manifest(manifest_id, name, TASK_PROMPT, "python", PROVIDERS, SITES, list(streams))


BUILT_IN = {
    manifest.id: manifest
    for manifest in (
        _built_in("manifest-python-cli", "Python CLI", "desktop", "ide", "browser"),
        _built_in(DEFAULT_MANIFEST_ID, "Python CLI in VS Code", "desktop", "ide"),
        _built_in(
            "manifest-python-cli-live-full", "Python CLI in VS Code, with a browser", "desktop", "ide", "browser"
        ),
        _built_in("manifest-python-cli-web", "Python CLI in the browser workspace", "ide"),
    )
}


def list_manifests(database: Database) -> list[Manifest]:
    with database.read() as connection:
        stored = connection.scalars(_ALL)
        return list((BUILT_IN | {manifest.id: manifest for manifest in stored}).values())


def get_manifest(connection: Connection, manifest_id: str) -> Manifest:
    stored: Manifest | None = connection.scalar(_ONE, {"id": manifest_id})
    if manifest := stored or BUILT_IN.get(manifest_id):
        return manifest
    raise NotFound(f"There is no manifest {manifest_id!r}. GET /api/manifests lists them.")


def save_manifest(database: Database, actor: Principal, manifest: Manifest) -> Manifest:
    """Adds the manifest, or replaces the one with its id. Sessions that have started keep their own copy."""
    with database.write() as connection:
        connection.execute(insert_if_absent(connection, manifests), {"id": manifest.id, "manifest": manifest})
        connection.execute(update(manifests).where(manifests.c.id == manifest.id).values(manifest=manifest))
        audit(connection, actor, "manifest.saved", manifest.id)
    return manifest
