"""A trigger works in the project that it was written in."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("trigger", sa.Column("project_id", sa.String))
