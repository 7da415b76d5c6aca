"""The schema. Queries use the Core tables at the bottom, which cost far less than ORM objects.

A change here needs a migration in `migrations/`; a test compares the two.
"""

from typing import Any

from sqlalchemy import BigInteger, Dialect, Index, LargeBinary, MetaData, TypeDecorator, select, text
from sqlmodel import Field, SQLModel

from seed_agents.protocol import cbor

_RECENCY = ("updated_at", "id")
_OF_VISITOR, _IN_PROJECT, _OF_SUBAGENT = "visitor IS NOT NULL", "project_id IS NOT NULL", "run_id IS NOT NULL"
NO_OWNER = ""
"""The account of a deleted agent. Its row stays until its chats and files have been erased."""
NOT_INDEXED = "last_seq > indexed_seq OR title <> indexed_title"


class Cbor(TypeDecorator[Any]):
    """Any wire value. JSON columns would lose bytes and links."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return None if value is None else cbor.encode(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else cbor.decode(value)


def partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


class Table(SQLModel):
    # These classes only declare columns, so nothing needs their validators.
    model_config = {"defer_build": True}
    metadata = MetaData()


class Stamped(Table):
    created_at: int = Field(sa_type=BigInteger)
    updated_at: int = Field(sa_type=BigInteger)


class Delegation(Table, table=True):
    """A key that has proved it may act for an account."""

    account: str = Field(primary_key=True)
    signer: str = Field(primary_key=True)
    created_at: int = Field(sa_type=BigInteger)
    revoked_at: int | None = Field(sa_type=BigInteger)


class Receipt(Table, table=True):
    """What an action with an idempotency key did, for answering its repeats."""

    account: str = Field(primary_key=True)
    action: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    digest: bytes
    outcome: Any = Field(sa_type=Cbor)
    created_at: int = Field(sa_type=BigInteger, index=True)


class Secret(Stamped, table=True):
    account: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    id: str
    sealed: bytes
    details: dict | None = Field(sa_type=Cbor)


class Provider(Stamped, table=True):
    account: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    id: str
    type: str
    config: dict = Field(sa_type=Cbor)


class Identity(Stamped, table=True):
    account: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    id: str
    account_id: str
    label: str | None
    icon: str | None
    sealed: bytes
    needs_home: bool = False
    publish_at: int | None = Field(sa_type=BigInteger, index=True)
    """When to try next. Set while the site lacks the latest profile."""
    failures: int = 0
    publish_error: str | None
    new_icon: bytes | None


class McpServer(Stamped, table=True):
    account: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    id: str
    config: dict = Field(sa_type=Cbor)
    transport: str
    """The one that last worked, where the configuration leaves it open."""
    tools: list = Field(sa_type=Cbor)
    status: dict = Field(sa_type=Cbor)


class Agent(Stamped, table=True):
    id: str = Field(primary_key=True)
    account: str = Field(index=True)
    definition: bytes
    """Encoded as it goes on the wire, with the prompt as blocks."""
    outline: bytes
    """The same with an empty prompt, which is most of what a definition costs to send and decode."""
    prompt: str
    """The markdown that the model reads."""
    model_choice: dict = Field(sa_type=Cbor)
    """The definition's provider, model and reasoning level, in the shape of a session's override."""
    public_read: bool = False
    public_chat: bool = False
    ask_first: dict | None = Field(sa_type=Cbor)
    visitor_policy: dict | None = Field(sa_type=Cbor)
    """What the owner has changed of the defaults."""


class Collaborator(Stamped, table=True):
    agent_id: str = Field(primary_key=True, foreign_key="agent.id", ondelete="CASCADE")
    account_id: str = Field(primary_key=True, index=True)
    role: str
    status: str


class Session(Stamped, table=True):
    __table_args__ = (
        # With the parent, children are passed over, and the rest counted, without reading their rows.
        Index("ix_session_account_recency", "account", *_RECENCY, "parent_session_id"),
        Index("ix_session_agent_recency", "agent_id", *_RECENCY, "parent_session_id"),
        partial_index("ix_session_visitor_recency", "agent_id", "visitor", *_RECENCY, where=_OF_VISITOR),
        partial_index("ix_session_project_recency", "account", "project_id", *_RECENCY, where=_IN_PROJECT),
        partial_index("ix_session_forks", "forked_from_id", *_RECENCY, where="forked_from_id IS NOT NULL"),
        partial_index("ix_session_family", "family_id", "fork_place", where="family_id IS NOT NULL"),
        partial_index("ix_session_visitor_agents", "visitor", "agent_id", where=_OF_VISITOR),
        partial_index("ix_session_not_indexed", "account", "created_at", where=NOT_INDEXED),
        partial_index("ix_session_subagents", "account", "created_at", "id", where=_OF_SUBAGENT),
        partial_index(
            "ix_session_project_subagents",
            *("account", "project_id", "created_at", "id"),
            where=f"{_IN_PROJECT} AND {_OF_SUBAGENT}",
        ),
    )

    id: str = Field(primary_key=True)
    account: str
    agent_id: str = Field(foreign_key="agent.id", ondelete="CASCADE")
    parent_session_id: str | None = Field(foreign_key="session.id", ondelete="SET NULL", index=True)
    status: str
    title: str | None
    title_source: str | None
    description: str | None
    model_override: dict | None = Field(sa_type=Cbor)
    thoroughness: str | None
    last_seq: int
    message_at: int | None = Field(sa_type=BigInteger)
    message_from: str | None
    run_id: str | None
    """In a child session: the run that it was opened for."""
    latest_run_id: str | None
    child_session_count: int | None
    plan: dict | None = Field(sa_type=Cbor)
    waiting_on_person: dict | None = Field(sa_type=Cbor)
    predecessor_id: str | None = Field(index=True)
    continued_from: dict | None = Field(sa_type=Cbor)
    continued_to: dict | None = Field(sa_type=Cbor)
    prompt: dict | None = Field(sa_type=Cbor)
    """In a child session: its own `text`, whether the agent's applies too (`withAgent`), and any `role`."""
    tools: list | None = Field(sa_type=Cbor)
    """In a child session: what its runs are narrowed to."""
    visitor: str | None
    """The member of the public who opened it, or opened the session that it serves or continues."""
    started_by_trigger: dict | None = Field(sa_type=Cbor)
    project_id: str | None
    """None for the default project."""
    forked_from_id: str | None
    forked_at_id: str | None
    copied_seq: int | None
    fork_count: int | None
    family_id: str | None
    fork_place: int | None
    """Counts a family's forks from 1. The chat that it began with has 0."""
    fork_number: int | None
    """The one in its title. A visitor's forks count only each other, since a gap would tell of the rest."""
    fork_path: list | None = Field(sa_type=Cbor)
    """See `families.Path`."""
    log_bytes: int = Field(default=0, sa_type=BigInteger)
    indexed_seq: int = 0
    """How much of the log is in the search index, and under what title."""
    indexed_title: str = ""


class Event(Table, table=True):
    session_id: str = Field(primary_key=True, foreign_key="session.id", ondelete="CASCADE")
    seq: int = Field(primary_key=True)
    turn: int
    """Orders the log for the model: a message sent mid-turn is logged at once but belongs to a later turn."""
    abridged: bytes | None
    """The truncated record, for large events. It comes before `record` so that reading it skips that."""
    record: bytes
    """Encoded as it goes on the wire."""
    provider_form: bytes | None
    """On the first event of a model's reply: the whole reply as its provider wants it back."""


class Aside(Table, table=True):
    """Like an event, but only the model sees it."""

    session_id: str = Field(primary_key=True, foreign_key="session.id", ondelete="CASCADE")
    place: int = Field(primary_key=True, sa_type=BigInteger)
    """Where it goes among the events."""
    turn: int
    record: bytes
    provider_form: bytes | None


class Run(Stamped, table=True):
    __table_args__ = (
        Index("ix_run_session_recency", "session_id", "created_at", "turn"),
        Index("ix_run_session_status", "session_id", "status"),
        Index("ix_run_agent_recency", "agent_id", "created_at"),
        Index("ix_run_parent_status", "parent_run_id", "status"),
        Index("ix_run_status_recency", "status", "agent_id", "created_at"),
        partial_index("ix_run_visitor_recency", "agent_id", "visitor", "created_at", where=_OF_VISITOR),
    )

    id: str = Field(primary_key=True)
    account: str
    agent_id: str = Field(foreign_key="agent.id", ondelete="CASCADE")
    session_id: str | None = Field(foreign_key="session.id", ondelete="CASCADE")
    root_run_id: str = Field(index=True)
    parent_run_id: str | None
    parent_tool_call_id: str | None
    continued_from_run_id: str | None
    plan_step_id: str | None
    step_label: str | None
    depth: int
    kind: str
    origin: str
    title: str
    status: str
    source_text: str | None
    child_run_count: int | None
    wait: dict | None = Field(sa_type=Cbor)
    plan: dict | None = Field(sa_type=Cbor)
    error: dict | None = Field(sa_type=Cbor)
    usage: dict | None = Field(sa_type=Cbor)
    cost: dict | None = Field(sa_type=Cbor)
    unmet_obligations: list | None = Field(sa_type=Cbor)
    approvals: list | None = Field(sa_type=Cbor)
    started_at: int | None = Field(sa_type=BigInteger)
    finished_at: int | None = Field(sa_type=BigInteger)

    # The rest is the engine's own and stays off the wire.
    turn: int
    """The run's place in its session's queue. The model sees the events of this turn and earlier ones."""
    segment: int
    """How many times the run has been claimed. Each claim is one workflow."""
    worker: str
    """While it executes, the only one that may write for it."""
    rounds: int
    """How many replies the model has given."""
    open_calls: list = Field(sa_type=Cbor)
    """Tool calls that are logged and have no result yet."""
    reply_event_id: str | None
    home_session_id: str | None = Field(index=True)
    """The run's own session or, for a script, that of the run that started it. A trigger's has none."""
    visitor: str | None
    """That of its home session."""
    thoroughness: str | None
    level: int = 0
    """How many times the work has been handed to a model. Unlike `depth`, it does not count scripts."""
    position: int = 0
    """Its place among its siblings."""
    tools: list | None = Field(sa_type=Cbor)
    """The names that a parent narrowed the agent's grants to."""
    input: Any = Field(default=None, sa_type=Cbor, nullable=True)
    """A script's argument, or the sequence numbers of the messages that a turn answers."""
    output: Any = Field(default=None, sa_type=Cbor, nullable=True)
    output_schema: dict | None = Field(sa_type=Cbor)
    answer: str | None = Field(sa_type=Cbor)
    """What a child has said so far that its parent should read."""
    reminders: int = 0
    refused_results: int = 0
    wake_at: int | None = Field(sa_type=BigInteger, index=True)
    tree_rounds: int = 0
    """On a root: how many rounds its whole tree has begun."""
    budget: dict | None = Field(sa_type=Cbor)
    """On a root: the `rounds` and `tokens` spent when it was last resumed, and the `label` of a pause."""
    trigger_chain: list | None = Field(sa_type=Cbor)
    """On a root: the ids of the triggers that led to it, in order."""
    channel: str | None
    """The binding whose chat channel this work came from."""
    agents_above: list | None = Field(sa_type=Cbor)
    """The ids of the other agents that handed it down, from the top."""


class Question(Table, table=True):
    """A run that waits for a person, with a session that should say so."""

    run_id: str = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    session_id: str = Field(primary_key=True, foreign_key="session.id", ondelete="CASCADE", index=True)


class JournalEntry(Table, table=True):
    run_id: str = Field(primary_key=True, foreign_key="run.id", ondelete="CASCADE")
    seq: int = Field(primary_key=True)
    created_at: int = Field(sa_type=BigInteger)
    kind: str
    total_bytes: int
    """The size of the run's journal up to and including this entry."""
    entry: bytes
    """Encoded as it goes on the wire."""


class Attachment(Table, table=True):
    session_id: str = Field(primary_key=True, foreign_key="session.id", ondelete="CASCADE")
    id: str = Field(primary_key=True)
    name: str
    mime_type: str | None
    size: int
    created_at: int = Field(sa_type=BigInteger)


class Upload(Table, table=True):
    id: str = Field(primary_key=True)
    account: str
    target: dict = Field(sa_type=Cbor)
    size: int = Field(sa_type=BigInteger)
    received: int = Field(sa_type=BigInteger)
    updated_at: int = Field(sa_type=BigInteger)


class UserCall(Table, table=True):
    """A tool call that a person made, while it has no result."""

    session_id: str = Field(primary_key=True, foreign_key="session.id", ondelete="CASCADE")
    id: str
    name: str
    turn: int
    sender: dict = Field(sa_type=Cbor)
    worker: str


class CustomTool(Stamped, table=True):
    agent_id: str = Field(primary_key=True, foreign_key="agent.id", ondelete="CASCADE")
    name: str = Field(primary_key=True)
    contract: dict = Field(sa_type=Cbor)
    """The rest of its document."""
    source: str


metadata = Table.metadata
delegations = metadata.tables["delegation"]
receipts = metadata.tables["receipt"]
secrets = metadata.tables["secret"]
providers = metadata.tables["provider"]
mcp_servers = metadata.tables["mcpserver"]
agents = metadata.tables["agent"]
collaborators = metadata.tables["collaborator"]
sessions = metadata.tables["session"]
events = metadata.tables["event"]
asides = metadata.tables["aside"]
runs = metadata.tables["run"]
questions = metadata.tables["question"]
journal = metadata.tables["journalentry"]
attachments = metadata.tables["attachment"]
uploads = metadata.tables["upload"]
user_calls = metadata.tables["usercall"]
custom_tools = metadata.tables["customtool"]
identities = metadata.tables["identity"]

DELETED_AGENTS = select(agents.c.id).filter_by(account=NO_OWNER)
SESSION_IS_KEPT = sessions.c.agent_id.not_in(DELETED_AGENTS)
"""For any query that could meet a deleted agent's chats before they are erased."""
RUN_IS_KEPT = runs.c.agent_id.not_in(DELETED_AGENTS)
