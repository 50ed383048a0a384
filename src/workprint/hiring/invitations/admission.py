"""Starts or resumes a session from an invitation link.

Opening a link changes nothing. The first client to consent starts the session and stores its claim, a secret that it
made. Only a client with the same claim can resume.
"""

from datetime import timedelta

import msgspec
from sqlalchemy import Connection, insert, select, update

from workprint.accounts.principals import Principal
from workprint.accounts.tokens import digest, issue
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.events import Source
from workprint.contract.invitations import Admission, Joining, Notice, Workplace
from workprint.contract.manifests import Manifest
from workprint.contract.sessions import Kind
from workprint.contract.settings import Settings
from workprint.contract.tasks import Task
from workprint.hiring.invitations.lifecycle import Invitation, erase_practice, get_by_code
from workprint.hiring.invitations.notice import notice_sections
from workprint.server.installation import Installation
from workprint.sessions.lifecycle import is_open, open_session, take_over
from workprint.sessions.listing import current_client_no, get_session, session_manifest
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations, practice_runs
from workprint.tasks.library import get_task, get_terms
from workprint.tasks.reading import practice_task

CANDIDATE = Principal("candidate", "candidate")
# Enough to try both workplaces and every button, and too little to use a link as a free AI service.
MAX_PRACTICE_RUNS = 10
PRACTICE_TOKENS = 100_000

_WORKPLACE_PHRASES: dict[Workplace | None, str] = {"browser": "in the browser", "desktop": "with `workprint join`"}


def read_notice(installation: Installation, code: str) -> Notice:
    with installation.db.read() as connection:
        found = get_by_code(connection, code)
        terms = get_terms(connection, found.task_id, found.task_version)
    sections = {place: notice_sections(installation.settings, terms, place) for place in terms.workplaces}
    task = (terms.name, terms.language, found.minutes)
    return Notice(found.candidate, *task, found.expires_at, found.state, sections, found.workplace)


def admit(installation: Installation, code: str, joining: Joining) -> Admission:
    """The result has no files yet. The caller adds them from `handouts`, outside the database's write lock."""
    if not joining.consent:
        raise BadInput("Nothing is recorded without your consent, so the task cannot start without it.")
    # Anyone may call this, so a wrong code is refused before the database's write lock is taken.
    with installation.db.read() as connection:
        invitation = get_by_code(connection, code)
        task = get_task(connection, invitation.task_id, invitation.task_version)
    with installation.db.write() as connection:
        invitation = get_by_code(connection, code, lock=True)
        if invitation.state == "expired":
            raise Conflict("This invitation has expired. Ask the person who sent it for a new link.")
        if joining.workplace not in task.terms.workplaces:
            raise Conflict(f"This task is done {_WORKPLACE_PHRASES[task.terms.workplaces[0]]} only.")
        if joining.practice:
            return _start_practice(connection, invitation, task, joining)
        if invitation.session_id:
            _claim_session(connection, invitation, invitation.session_id, joining)
            return _build_admission(connection, invitation.session_id, task, None)
        return _start_session(connection, installation.settings, invitation, task, joining)


def _start_session(
    connection: Connection, settings: Settings, invitation: Invitation, task: Task, joining: Joining
) -> Admission:
    erase_practice(connection, invitation.id)
    kind: Kind = "trial" if invitation.is_trial else "remote"
    admission = _open_session(connection, task, joining.workplace, invitation.candidate, kind, invitation.minutes)
    _update_invitation(
        connection,
        invitation,
        session_id=admission.session_id,
        claim_sha256=digest(joining.claim),
        workplace=joining.workplace,
        notice=notice_sections(settings, task.terms, joining.workplace),
    )
    return admission


def _claim_session(connection: Connection, invitation: Invitation, session_id: str, joining: Joining) -> None:
    """Refuses any client but the one that started. After a renewal, the first client takes the session over."""
    claimed = connection.scalar(select(invitations.c.claim_sha256).where(invitations.c.id == invitation.id))
    taken = claimed != digest(joining.claim) and (claimed is not None or now() >= invitation.expires_at)
    if taken or joining.workplace != invitation.workplace:
        raise Conflict(
            f"This link was already used, {_WORKPLACE_PHRASES[invitation.workplace]}. Carry on where you started. "
            "If you cannot, ask the person who sent it for a new link: your work so far is kept."
        )
    if claimed is None:
        take_over(connection, session_id)
        _update_invitation(connection, invitation, claim_sha256=digest(joining.claim))


def _start_practice(connection: Connection, invitation: Invitation, real: Task, joining: Joining) -> Admission:
    if invitation.session_id:
        raise Conflict("The task itself has started, so there is no more practice.")
    # Practice uses the real task's AI policy and sites, so that the candidate can try them out.
    task = practice_task(real.terms.language)
    policy = msgspec.structs.replace(real.terms.ai, token_budget=min(real.terms.ai.token_budget, PRACTICE_TOKENS))
    task = msgspec.structs.replace(task, terms=msgspec.structs.replace(task.terms, ai=policy, sites=real.terms.sites))

    run = {"invitation_id": invitation.id, "claim_sha256": digest(joining.claim), "workplace": joining.workplace}
    earlier = connection.scalar(select(practice_runs.c.session_id).filter_by(**run))
    if earlier and is_open(get_session(connection, earlier)):
        return _build_admission(connection, earlier, task, None)
    used = connection.execute(select(invitations.c.practice_runs).filter_by(id=invitation.id)).scalar_one()
    if used >= MAX_PRACTICE_RUNS:
        raise Conflict(f"This link has had its {MAX_PRACTICE_RUNS} practice runs. You can still start the task.")
    erase_practice(connection, invitation.id)
    admission = _open_session(connection, task, joining.workplace, "Practice", "practice", task.terms.minutes)
    connection.execute(insert(practice_runs), {"session_id": admission.session_id, **run})
    _update_invitation(connection, invitation, practice_runs=used + 1)
    return admission


def _open_session(
    connection: Connection, task: Task, workplace: Workplace, name: str, kind: Kind, minutes: int
) -> Admission:
    terms = task.terms
    streams: list[Source] = ["ide"] if workplace == "browser" else ["desktop", "ide"]
    manifest = Manifest(
        id=terms.id,
        name=terms.name,
        task_prompt=task.statement,
        language=terms.language,
        allowed_ai_providers=list(terms.ai.providers),
        allowed_sites=terms.sites,
        required_streams=[*streams, "browser"] if workplace == "desktop" and terms.sites else streams,
        allowed_models=terms.ai.models,
        allowed_ai_features=terms.ai.features,
        ai_token_budget=terms.ai.token_budget,
    )
    session = open_session(connection, CANDIDATE, manifest, name, kind, deadline_at=now() + timedelta(minutes=minutes))
    return _build_admission(connection, session.id, task, session.session_token)


def _build_admission(connection: Connection, session_id: str, task: Task, first_token: str | None) -> Admission:
    session, client_no = get_session(connection, session_id), current_client_no(connection, session_id)
    return Admission(
        session_id=session_id,
        session_token=first_token or issue(connection, "session", session_id=session_id, client_no=client_no),
        # A candidate is not told the verdict, which `invalid` and `scored` would give away.
        status=session.status if is_open(session) else "submitted",
        practice=session.kind == "practice",
        resumed=first_token is None,
        manifest=session_manifest(connection, session_id),
        client_no=client_no,
        test_command=task.terms.test_command,
        deadline_at=session.deadline_at or now(),
        server_time=now(),
    )


def _update_invitation(connection: Connection, invitation: Invitation, **values: object) -> None:
    connection.execute(update(invitations).where(invitations.c.id == invitation.id).values(values))
