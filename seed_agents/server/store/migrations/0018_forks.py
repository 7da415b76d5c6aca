"""A fork names its original, and says how much of its log is a copy."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    for name in ("forked_from_id", "forked_at_id"):
        op.add_column("session", sa.Column(name, sa.String))
    for name in ("copied_seq", "fork_count"):
        op.add_column("session", sa.Column(name, sa.Integer))
    where = sa.text("forked_from_id IS NOT NULL")
    columns = ["forked_from_id", "updated_at", "id"]
    op.create_index("ix_session_forks", "session", columns, sqlite_where=where, postgresql_where=where)
