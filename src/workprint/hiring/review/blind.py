"""Review is blind: what others said of a session stays hidden from someone until they have decided it themselves."""

from sqlalchemy import ColumnElement, Table, exists

from workprint.accounts.principals import Principal
from workprint.store.tables.review import decisions


def has_decided(viewer: Principal, session_id: ColumnElement[str]) -> ColumnElement[bool]:
    own = decisions.alias()
    return exists().where(own.c.session_id == session_id, own.c.reviewer == viewer.name)


def visible_to(viewer: Principal, opinions: Table) -> ColumnElement[bool]:
    """The condition that every query of decisions, notes or dismissals must include. It applies to admins too."""
    return (opinions.c.reviewer == viewer.name) | has_decided(viewer, opinions.c.session_id)
