"""What a session may ask of the gateway."""

from msgspec import Struct
from sqlalchemy import bindparam, select

from workprint.accounts.principals import Principal
from workprint.contract.errors import Forbidden, WorkprintError
from workprint.contract.manifests import Manifest
from workprint.contract.settings import Settings
from workprint.gateway.formats import Api
from workprint.gateway.upstreams import Upstream, find_upstream
from workprint.sessions.lifecycle import OPEN
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.gateway import ai_spending
from workprint.store.tables.sessions import sessions

_STANDING = (
    select(sessions.c.status, sessions.c.deadline_at, sessions.c.manifest, ai_spending.c.tokens)
    .outerjoin(ai_spending)
    .where(sessions.c.id == bindparam("id"))
)


class OverBudget(WorkprintError):
    status = 429


class Allowance(Struct):
    session_id: str
    manifest: Manifest
    tokens_left: int

    def upstream(self, settings: Settings, api: Api) -> Upstream:
        upstream = find_upstream(settings, api)
        allowed = self.manifest.allowed_ai_providers
        if upstream.provider not in [name.strip().lower() for name in allowed]:
            raise Forbidden(f"This task allows AI from {', '.join(allowed)} only, and not from {upstream.provider}.")
        return upstream

    def allows(self, model: str) -> bool:
        return not self.manifest.allowed_models or model in self.manifest.allowed_models

    def check_model(self, model: str) -> None:
        if not self.allows(model):
            raise Forbidden(f"This task does not allow {model}. Use {' or '.join(self.manifest.allowed_models)}.")

    def check_budget(self) -> None:
        if self.tokens_left <= 0:
            budget = self.manifest.ai_token_budget
            raise OverBudget(f"This session has used its {budget:,} AI tokens. The rest of it works as before.")


def allowance_of(database: Database, principal: Principal) -> Allowance:
    if principal.session_id is None:
        raise Forbidden("The gateway records into a session, so its key is that session's own token.")
    with database.read() as connection:
        row = connection.execute(_STANDING, {"id": principal.session_id}).first()
    if row is None or row.status not in OPEN or (row.deadline_at and row.deadline_at <= now()):
        raise Forbidden("This session has ended, and its use of AI with it.")
    if not row.manifest.allowed_ai_providers:
        raise Forbidden("This task is done without AI.")
    return Allowance(principal.session_id, row.manifest, max(row.manifest.ai_token_budget - (row.tokens or 0), 0))
