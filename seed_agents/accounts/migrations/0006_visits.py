"""Each tab's space, and the browser that each sign-in is in."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("sign_ins", sa.Column("browser", sa.String, nullable=False, server_default=""))
    op.create_index("ix_sign_ins_account_id", "sign_ins", ["account_id"])
    op.create_table(
        "visits",
        sa.Column("sign_in_id", sa.String, primary_key=True),
        sa.Column("tab", sa.String, primary_key=True),
        sa.Column("link", sa.String, nullable=False),
        sa.Column("agreed", sa.JSON, nullable=False),
        sa.Column("changed_at", sa.Float, nullable=False),
    )
