"""The search index. It starts empty, and the server fills it from the log."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0020"
down_revision = "0019"

_ON_SQLITE = (
    # To this tokenizer, every character outside ASCII is a letter.
    "CREATE VIRTUAL TABLE searchindex USING fts5"
    "(terms, content=searchpassage, content_rowid=id, tokenize=ascii, columnsize=0)",
    "CREATE TRIGGER searchpassage_deleted AFTER DELETE ON searchpassage BEGIN"
    " INSERT INTO searchindex (searchindex, rowid, terms) VALUES ('delete', old.id, old.terms); END",
)
# Every search reads the whole list of pending entries, so that is kept as short as it can be.
_ON_POSTGRES = (
    "CREATE INDEX searchindex ON searchpassage USING gin (terms) WITH (gin_pending_list_limit = 64)",
)


def upgrade() -> None:
    op.add_column("session", sa.Column("indexed_seq", sa.Integer, nullable=False, server_default="0"))
    op.add_column("session", sa.Column("indexed_title", sa.String, nullable=False, server_default=""))
    for name, columns, condition in (
        ("not_indexed", ["account", "created_at"], "last_seq > indexed_seq OR title <> indexed_title"),
        ("visitor_agents", ["visitor", "agent_id"], "visitor IS NOT NULL"),
    ):
        where = sa.text(condition)
        op.create_index(f"ix_session_{name}", "session", columns, sqlite_where=where, postgresql_where=where)
    op.create_table(
        "searchshelf",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("account", sa.String, nullable=False, index=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("oldest", sa.BigInteger, nullable=False),
        sa.Column("newest", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "searchpassage",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("origin", sa.BigInteger, nullable=False),
        sa.Column("session_id", sa.String, sa.ForeignKey("session.id", ondelete="CASCADE"), nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("terms", sa.Text().with_variant(TSVECTOR, "postgresql"), nullable=False),
        sa.Index("ix_searchpassage_place", "session_id", "seq"),
    )
    for statement in _ON_SQLITE if op.get_bind().dialect.name == "sqlite" else _ON_POSTGRES:
        op.execute(statement)
