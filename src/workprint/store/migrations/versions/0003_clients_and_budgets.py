"""Adds client numbers, AI charges, sent forms and stored starters, and says which result a decision judged."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _upgrade_review()
    _upgrade_ai_budgets()
    _upgrade_invitations()
    _upgrade_tasks()
    op.add_column(
        "sessions", sa.Column("submitted_by_candidate", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for table in ("sessions", "tokens"):
        op.add_column(table, sa.Column("client_no", sa.Integer, nullable=False, server_default="0"))


def _upgrade_tasks() -> None:
    op.add_column("tasks", sa.Column("archived", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("invitations", sa.Column("is_trial", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "starters",
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("listing", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_starters")),
    )
    op.create_table(
        "starter_files",
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_starter_files")),
    )
    op.create_table(
        "task_additions",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("steps", sa.Text, nullable=False),
        sa.Column("task", sa.Text),
        sa.Column("task_id", sa.Text),
        sa.Column("problem", sa.Text),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_task_additions")),
    )


def _upgrade_invitations() -> None:
    op.add_column("invitations", sa.Column("days", sa.Integer, nullable=False, server_default="7"))
    dates = (sa.column("created_at", sa.DateTime), sa.column("expires_at", sa.DateTime))
    invitations, connection = sa.table("invitations", *dates, sa.column("days")), op.get_bind()
    for created_at, expires_at in connection.execute(sa.select(*dates).distinct()).all():
        days = min(max((expires_at - created_at).days, 1), 365)
        connection.execute(invitations.update().filter_by(created_at=created_at, expires_at=expires_at), {"days": days})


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


def _upgrade_ai_budgets() -> None:
    op.create_table(
        "ai_charges",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        sa.Column("session_id", sa.Text),
        sa.Column("invitation_id", sa.Text),
        sa.Column("tokens", sa.BigInteger, nullable=False),
        sa.Column("reserved_at", sa.DateTime),
        sa.Column("input_tokens", sa.BigInteger),
        sa.Column("output_tokens", sa.BigInteger),
        sa.Column("part_digests", sa.LargeBinary),
        sa.Column("provider_response_id", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_ai_charges_session_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["invitation_id"], ["invitations.id"], name=op.f("fk_ai_charges_invitation_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ai_charges")),
    )
    for column in ("session_id", "invitation_id"):
        op.create_index(op.f(f"ix_ai_charges_{column}"), "ai_charges", [column])
    op.execute(
        "INSERT INTO ai_charges (session_id, invitation_id, tokens) "
        "SELECT CASE WHEN invitation_id IS NULL THEN ai_spending.session_id END, invitation_id, tokens "
        "FROM ai_spending LEFT JOIN practice_runs ON practice_runs.session_id = ai_spending.session_id"
    )
    op.drop_table("ai_spending")
