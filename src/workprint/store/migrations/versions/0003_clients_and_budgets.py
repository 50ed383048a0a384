"""Numbers a session's clients, so that only the newest may write."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _upgrade_review()
    for table in ("sessions", "tokens"):
        op.add_column(table, sa.Column("client_no", sa.Integer, nullable=False, server_default="0"))


def _upgrade_review() -> None:
    op.create_table(
        "sent_forms",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("sent_at", sa.DateTime, nullable=False),
        sa.Column("answer", sa.Text),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sent_forms")),
    )
    op.add_column("decisions", sa.Column("revision", sa.Integer, nullable=False, server_default="0"))
    # An existing decision judged whichever result was the newest when it was made.
    op.execute(
        "UPDATE decisions SET revision = (SELECT coalesce(max(results.revision), 0) FROM results "
        "WHERE results.session_id = decisions.session_id AND results.scored_at <= decisions.decided_at)"
    )
    op.execute("UPDATE sessions SET predicted_archetype = NULL WHERE haci_score IS NULL")
