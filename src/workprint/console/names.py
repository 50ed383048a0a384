"""The switch that hides candidates' names from a reviewer who would rather not know them."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from workprint.console.masking.remarks import RemarkMask
from workprint.contract.sessions import Session
from workprint.store.database import Database

COOKIE = "workprint-names"


@dataclass(frozen=True)
class Names:
    hidden: bool

    def of(self, session: Session) -> str:
        return self.shown(session.candidate_id, session.id)

    def shown(self, name: str, some_id: str) -> str:
        if not self.hidden:
            return name
        # An imported file chooses its own id, which may be a name.
        label = some_id if re.fullmatch(r"[0-9a-f-]+", some_id) else hashlib.sha256(some_id.encode()).hexdigest()
        return f"Candidate {label[-6:].upper()}"

    def remark_mask(self, database: Database) -> Callable[[Session, str], str]:
        """Returns a function that masks names in a remark about a session, or leaves it alone if names are shown."""
        return RemarkMask(database) if self.hidden else lambda _, remark: remark
