"""New rows of events are compressed against a fixed text, which a release that knows only 0001 cannot read."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """No table changes, and older rows read as they are."""
