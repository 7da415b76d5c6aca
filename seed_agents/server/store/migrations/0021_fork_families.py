"""A chat and all its forks are a family, in which each knows where it parted from the others."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("session", sa.Column("family_id", sa.String))
    for name in ("fork_place", "fork_number"):
        op.add_column("session", sa.Column(name, sa.Integer))
    op.add_column("session", sa.Column("fork_path", sa.LargeBinary))
    where = sa.text("family_id IS NOT NULL")
    columns = ["family_id", "fork_place"]
    op.create_index("ix_session_family", "session", columns, sqlite_where=where, postgresql_where=where)
