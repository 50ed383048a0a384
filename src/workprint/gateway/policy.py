"""What a session may ask of the gateway."""

import re

from msgspec import Struct
from sqlalchemy import bindparam, select

from workprint.accounts.principals import Principal
from workprint.contract.errors import Forbidden
from workprint.contract.manifests import Manifest
from workprint.contract.settings import Settings
from workprint.gateway.budget import Budget
from workprint.gateway.errors import SESSION_ENDED
from workprint.gateway.features import check_feature
from workprint.gateway.formats import Api
from workprint.gateway.upstreams import Upstream, find_upstream
from workprint.sessions.lifecycle import OPEN
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.hiring import practice_runs
from workprint.store.tables.sessions import sessions

_SESSION = (
    select(sessions.c.status, sessions.c.deadline_at, sessions.c.manifest, practice_runs.c.invitation_id)
    .select_from(sessions.outerjoin(practice_runs))
    .where(sessions.c.id == bindparam("id"))
)
# Models that search the web with no tool being offered: OpenAI's, and OpenRouter's variant of any model.
_SEARCHING_MODEL = re.compile(r"-search-|deep-research|:online\b", re.IGNORECASE)


class SessionPolicy(Struct):
    session_id: str
    manifest: Manifest
    budget: Budget

    def upstream(self, settings: Settings, api: Api) -> Upstream:
        upstream = find_upstream(settings, api)
        allowed = self.manifest.allowed_ai_providers
        if upstream.provider not in [name.strip().lower() for name in allowed]:
            raise Forbidden(f"This task allows AI from {', '.join(allowed)} only, and not from {upstream.provider}.")
        return upstream

    def named_models(self, upstream: Upstream) -> list[str]:
        """The only models that are served, with the default first. Empty if any model is."""
        listed = self.manifest.allowed_models
        if not listed:
            return [upstream.model] if upstream.model else []
        return sorted(listed, key=lambda name: (name != upstream.model, not upstream.is_usual_for(name)))

    def choose_model(self, upstream: Upstream, asked: str, *, is_side: bool) -> str:
        """An agent picks the model for a side request itself, so the person could do nothing about a refusal."""
        named = self.named_models(upstream)
        if not named and _SEARCHING_MODEL.search(asked):
            check_feature("web_search", self.manifest.allowed_ai_features)
        if not named or asked in named:
            return asked
        if is_side or not self.manifest.allowed_models:
            return named[0]
        raise Forbidden(f"This task does not allow {asked}. Use {' or '.join(self.manifest.allowed_models)}.")


def load_policy(database: Database, principal: Principal) -> SessionPolicy:
    if principal.session_id is None:
        raise Forbidden("The gateway records into a session, so its key is that session's own token.")
    with database.read() as connection:
        row = connection.execute(_SESSION, {"id": principal.session_id}).first()
    if row is None or row.status not in OPEN or (row.deadline_at and row.deadline_at <= now()):
        raise Forbidden(SESSION_ENDED)
    if not row.manifest.allowed_ai_providers:
        raise Forbidden("This task is done without AI.")
    budget = Budget(row.manifest.ai_token_budget, principal.session_id, row.invitation_id)
    return SessionPolicy(principal.session_id, row.manifest, budget)
