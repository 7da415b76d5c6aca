"""Sign-ins inside a frame, the codes that start them, and guests."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("host", "parent_id", "guest_of"):
        op.add_column("sign_ins", sa.Column(name, sa.String))
    op.create_index("ix_sign_ins_parent_id", "sign_ins", ["parent_id"])
    op.create_table(
        "frame_codes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
    )
    op.create_table(
        "guest_arrivals",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("network", sa.String, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
    )
