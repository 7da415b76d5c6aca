"""Counts the replies in a chat that a stranger started."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("firing", sa.Column("replies", sa.Integer(), nullable=True))
