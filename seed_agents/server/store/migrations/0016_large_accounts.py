"""Indexes, and copies, that keep an account's reads short however much it holds."""

import sqlalchemy as sa
from alembic import op

from seed_agents.protocol import cbor

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    for owner, column in (("account", "account"), ("agent", "agent_id")):
        name = f"ix_session_{owner}_recency"
        op.drop_index(name, "session")
        op.create_index(name, "session", [column, "updated_at", "id", "parent_session_id"])
    in_project = "project_id IS NOT NULL"
    _partial("ix_session_project_recency", "session", "account project_id updated_at id", in_project)
    subagents = f"{in_project} AND run_id IS NOT NULL"
    _partial("ix_session_project_subagents", "session", "account project_id created_at id", subagents)
    op.drop_index("ix_run_session_turn", "run")
    op.create_index("ix_run_session_recency", "run", ["session_id", "created_at", "turn"])
    op.drop_index("ix_run_status", "run")
    op.create_index("ix_run_status_recency", "run", ["status", "agent_id", "created_at"])
    _partial("ix_run_visitor_recency", "run", "agent_id visitor created_at", "visitor IS NOT NULL")

    op.create_table(
        "rosterversion",
        sa.Column("account", sa.String(), primary_key=True),
        sa.Column("token", sa.String(), nullable=False),
    )
    op.execute("INSERT INTO rosterversion SELECT account, min(id) FROM agent GROUP BY account")

    op.add_column("agent", sa.Column("outline", sa.LargeBinary(), nullable=False, server_default=""))
    store = op.get_bind()
    for (agent_id,) in store.execute(sa.text("SELECT id FROM agent")).all():
        which = {"id": agent_id}
        definition = cbor.decode(store.scalar(sa.text("SELECT definition FROM agent WHERE id = :id"), which))
        outline = {"outline": cbor.encode(definition | {"systemPrompt": []})}
        store.execute(sa.text("UPDATE agent SET outline = :outline WHERE id = :id"), which | outline)


def _partial(name: str, table: str, columns: str, condition: str) -> None:
    where = sa.text(condition)
    op.create_index(name, table, columns.split(), sqlite_where=where, postgresql_where=where)
