"""The queue's results as CSV."""

import csv
import io
from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from workprint.accounts.audit import audit_view
from workprint.accounts.principals import Principal
from workprint.contract.results import Dimensions, Origin
from workprint.contract.sessions import Session
from workprint.hiring.review.queue import QueueEntry, QueueQuery, entries_for
from workprint.server.installation import Installation
from workprint.sessions.listing import list_sessions
from workprint.store.database import Database

Cell = str | float | None

ORIGINS: tuple[Origin, ...] = ("typed", "ai", "external", "tool", "starter")
COLUMNS = (
    *("session_id", "candidate", "task", "kind", "imported", "status", "started_utc", "submitted_utc"),
    *("haci", "archetype", "integrity", "recommendation", "your_decision", "your_note", "reviewers", "other_decisions"),
    *("band", *Dimensions.__struct_fields__, "flags", "hidden_tests_passed", "hidden_tests"),
    *(f"{origin}_chars" for origin in ORIGINS),
    "your_decision_outdated",
)
# The most that a spreadsheet opens.
MAX_ROWS = 2**20 - 1
# Well under either database's limit on the values in one statement.
_BATCH_SIZE = 500
# A spreadsheet runs a cell that starts with one of these, or with its full-width twin.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Naming(Protocol):
    """How the viewer wants candidates named, and their names treated in a note."""

    def of(self, session: Session) -> str: ...

    def remark_mask(self, database: Database) -> Callable[[Session, str], str]: ...


def results_csv(installation: Installation, viewer: Principal, query: QueueQuery, names: Naming) -> bytes:
    """Every session that the query finds, on any page."""
    text = io.StringIO()
    # Quoting every cell keeps it whole in the locales whose spreadsheets also split at semicolons.
    writer = csv.DictWriter(text, COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    mask_remark = names.remark_mask(installation.db)
    with installation.db.read() as connection:
        found = list_sessions(connection, *query.conditions(viewer), order=query.order, limit=MAX_ROWS)
        for start in range(0, len(found), _BATCH_SIZE):
            for entry in entries_for(connection, viewer, found[start : start + _BATCH_SIZE]):
                cells = (*_session_cells(entry, names, mask_remark), *_result_cells(entry))
                row = dict(zip(COLUMNS, map(_as_text, cells), strict=False))
                if own := entry.panel.own:
                    row["your_decision_outdated"] = "yes" if own.outdated else "no"
                writer.writerow(row)
    audit_view(installation.db, viewer, "results.exported", "queue")
    # Without a byte-order mark, Excel reads the file in the machine's legacy code page.
    return text.getvalue().encode("utf-8-sig")


def _session_cells(entry: QueueEntry, names: Naming, mask_remark: Callable[[Session, str], str]) -> tuple[Cell, ...]:
    session, own = entry.session, entry.panel.own
    return (
        *(
            session.id,
            names.of(session),
            session.manifest_name,
            session.kind,
            "yes" if entry.imported else "no",
            session.status,
        ),
        *(_time(session.created_at), _time(session.submitted_at)),
        *(session.haci_score, session.predicted_archetype, session.integrity_verdict, session.policy_recommendation),
        *((own.decision, mask_remark(session, own.note)) if own else (None, None)),
        entry.panel.reviewers,
        ", ".join(
            f"{other.reviewer}: {other.decision}{' (outdated)' * other.outdated}" for other in entry.panel.others
        ),
    )


def _result_cells(entry: QueueEntry) -> tuple[Cell, ...]:
    if (headline := entry.headline) is None:
        return ()
    outcomes = headline.hidden_tests.outcomes if headline.hidden_tests else []
    return (
        headline.haci_band,
        *(getattr(headline.dimensions, name).score for name in Dimensions.__struct_fields__),
        " ".join(headline.integrity.flags),
        *((sum(outcome.passed for outcome in outcomes), len(outcomes)) if outcomes else (None, None)),
        *(headline.code_by_origin.get(origin, 0) for origin in ORIGINS),
    )


def _time(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else None


def _as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
