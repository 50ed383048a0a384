"""Numbers a session's clients, so that only the newest may write."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("sessions", "tokens"):
        op.add_column(table, sa.Column("client_no", sa.Integer, nullable=False, server_default="0"))
