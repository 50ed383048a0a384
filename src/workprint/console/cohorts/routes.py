"""Each task's cohort, and the steps by which a team sets its bands."""

from collections.abc import Callable, Mapping
from statistics import median

from litestar import get, post
from litestar.params import FromPath

from workprint.accounts.principals import Access
from workprint.calibration.procedure import digest
from workprint.console.cohorts.chart import bars
from workprint.console.once import once
from workprint.console.pages import Form, Page, page, redirect
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.reading import read_fields
from workprint.contract.results import Bands
from workprint.hiring.cohorts import agreement, bands
from workprint.hiring.cohorts.members import get_cohort, list_cohorts, scores_of
from workprint.hiring.cohorts.outcomes import decided
from workprint.server.requests import AppRequest
from workprint.store.schema import now

ONE = "/cohorts/{manifest_id:str}"


@get("/cohorts", access=Access.REVIEWER, sync_to_thread=True)
def cohorts(request: AppRequest) -> Page:
    with request.db.read() as connection:
        found = [
            (each, bands.bands_at(connection, each.manifest_id, each.rubric, now())[0])
            for each in list_cohorts(connection)
        ]
    return page(request, "cohorts/list.html", cohorts=found)


@get(ONE, access=Access.REVIEWER, sync_to_thread=True)
def cohort(request: AppRequest, manifest_id: FromPath[str]) -> Page:
    return _cohort(request, manifest_id, dict(request.query_params.items()))


@post(ONE + "/review")
@once
def review(request: AppRequest, manifest_id: FromPath[str], data: Form) -> Page:
    def act() -> str:
        bands.review_bands(request.installation, request.user, manifest_id, read_fields(data, bands.Proposal))
        return "The bands are approved. Freeze them to put them in force."

    return _after(request, manifest_id, data, act)


@post(ONE + "/freeze")
@once
def freeze(request: AppRequest, manifest_id: FromPath[str], data: Form) -> Page:
    def act() -> str:
        version = bands.freeze_bands(request.installation, request.user, manifest_id, data.get("seen", ""))
        return f"Version {version} is in force for sessions that start from now."

    return _after(request, manifest_id, {}, act)


@post(ONE + "/withdraw", sync_to_thread=True)
def withdraw(request: AppRequest, manifest_id: FromPath[str]) -> Page:
    def act() -> str:
        bands.withdraw_bands(request.installation, request.user, manifest_id)
        return "Sessions that start from now have the default bands."

    return _after(request, manifest_id, {}, act)


def _after(request: AppRequest, manifest_id: str, fields: Mapping[str, str], act: Callable[[], str]) -> Page:
    try:
        said = act()
    except (BadInput, Conflict) as error:
        return _cohort(request, manifest_id, fields, error)
    return redirect(f"/cohorts/{manifest_id}#bands", said=said)


def _cohort(
    request: AppRequest, manifest_id: str, fields: Mapping[str, str], error: BadInput | Conflict | None = None
) -> Page:
    """Renders a cohort's page. `fields` may hold band limits that the user wants to preview."""
    with request.db.read() as connection:
        found = get_cohort(connection, manifest_id)
        scores, known = scores_of(connection, found), decided(connection, request.user, found)
        in_force, unusable = bands.bands_at(connection, manifest_id, found.rubric, now())
        history, waiting = bands.versions(connection, manifest_id), bands.waiting_review(connection, manifest_id)
    suggested = agreement.suggest(known.outcomes)
    tried = suggested or in_force
    try:
        if "high" in fields:
            cuts = read_fields(fields, bands.Cuts)
            tried = Bands(cuts.high, cuts.medium)
    except BadInput as refusal:
        error = error or refusal
    return page(
        request,
        "cohorts/cohort.html",
        status=error.status if error else 200,
        problem=error and str(error),
        cohort=found,
        bars=bars(scores),
        median=median(scores or [0]),
        decided=known,
        limits=agreement,
        concordance=agreement.concordance(known.outcomes),
        is_enough=agreement.is_enough(known.outcomes),
        in_force=in_force,
        in_force_rates=agreement.approval_by_band(known.outcomes, in_force),
        unusable=unusable,
        suggested=suggested,
        tried=tried,
        tried_rates=agreement.approval_by_band(known.outcomes, tried),
        note=fields.get("note", ""),
        basis_seen=digest(bands.basis_of(found, known.outcomes)),
        waiting=waiting,
        waiting_seen=digest(waiting),
        history=history,
    )


ROUTES = [cohorts, cohort, review, freeze, withdraw]
