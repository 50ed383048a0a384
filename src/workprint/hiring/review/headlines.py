"""The few figures of a result that a list shows. Decoding only these skips the spans and signals."""

from collections.abc import Collection

import msgspec
import zstandard
from msgspec import Struct
from sqlalchemy import Connection, func, select

from workprint.contract.results import Band, Dimensions, HiddenTests, Origin
from workprint.store.tables.sessions import results


class HeadlineIntegrity(Struct):
    flags: list[str]


class Headline(Struct):
    haci_band: Band | None
    confidence: float
    dimensions: Dimensions
    integrity: HeadlineIntegrity
    hidden_tests: HiddenTests | None
    code_by_origin: dict[Origin, int]


_decode = msgspec.json.Decoder(Headline).decode


def headlines(connection: Connection, session_ids: Collection[str]) -> dict[str, Headline]:
    """From each session's newest result. A session without one is left out."""
    other = results.alias()
    newest = select(func.max(other.c.revision)).where(other.c.session_id == results.c.session_id).scalar_subquery()
    query = select(results.c.session_id, results.c.result)
    rows = connection.execute(query.where(results.c.session_id.in_(session_ids), results.c.revision == newest))
    return {row.session_id: _decode(zstandard.decompress(row.result)) for row in rows}
