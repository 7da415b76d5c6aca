"""Child runs, waits, plans and continuation."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

OPTIONAL = {
    "session": {
        sa.String: ("run_id", "latest_run_id", "predecessor_id"),
        sa.Integer: ("child_session_count",),
        sa.LargeBinary: ("plan", "continued_from", "continued_to", "waiting_on_person", "prompt", "tools"),
    },
    "run": {
        sa.String: ("home_session_id", "thoroughness"),
        sa.BigInteger: ("wake_at",),
        sa.LargeBinary: ("tools", "input", "output", "output_schema", "answer", "budget"),
    },
}
RUN_COUNTS = ("level", "position", "reminders", "refused_results", "tree_rounds")


def upgrade() -> None:
    for table, columns in OPTIONAL.items():
        for kind, names in columns.items():
            for name in names:
                op.add_column(table, sa.Column(name, kind(), nullable=True))
    for name in RUN_COUNTS:
        op.add_column("run", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE run SET home_session_id = session_id, thoroughness = 'normal'")
    op.create_index("ix_session_predecessor_id", "session", ["predecessor_id"])
    op.create_index("ix_run_home_session_id", "run", ["home_session_id"])
    op.create_index("ix_run_wake_at", "run", ["wake_at"])
    op.create_index("ix_run_parent_status", "run", ["parent_run_id", "status"])
    op.create_table(
        "aside",
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("record", sa.LargeBinary(), nullable=False),
        sa.Column("provider_form", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["session_id"], ["session.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("session_id", "place"),
    )
    op.create_table(
        "question",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["session_id"], ["session.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "session_id"),
    )
    op.create_index("ix_question_session_id", "question", ["session_id"])
