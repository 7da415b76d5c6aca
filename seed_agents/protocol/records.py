"""Agents, sessions, providers and the other things that a server stores for an account."""

from typing import Literal

from seed_agents.protocol.approvals import AskFirst
from seed_agents.protocol.blocks import RichText
from seed_agents.protocol.model import JsonMap, Timestamped, WireModel
from seed_agents.protocol.runs import Plan
from seed_agents.protocol.triggers import StartedByTrigger

ReasoningLevel = Literal["minimal", "low", "medium", "high", "xhigh", "max"] | str
Thoroughness = Literal["quick", "normal", "deep"] | str
Role = Literal["owner", "writer", "reader", "chatter"] | str


class ModelChoice(WireModel):
    provider: str
    model: str
    reasoning_level: ReasoningLevel | None = None


HOSTS_ROLES = "hostsRoles"
"""In `metadata`: the agent is where spawned built-in roles work, so no new chat defaults to it."""


class AgentDefinition(WireModel):
    name: str
    model_provider: str
    """The name of one of the owner's provider records."""
    model: str
    system_prompt: RichText
    """Servers accept either form, and return blocks."""
    reasoning_level: ReasoningLevel | None = None
    enabled_models: list[ModelChoice] | None = None
    tools: list[str] | None = None
    """Grants. None means all of them."""
    signing_keys: list[str] | None = None
    signing_key: str | None = None
    metadata: JsonMap | None = None
    thoroughness: Thoroughness | None = None
    mcp_servers: list[str] | None = None

    @property
    def hosts_roles(self) -> bool:
        return bool(self.metadata and self.metadata.get(HOSTS_ROLES))

    @property
    def key_names(self) -> list[str]:
        """Of its signing identities. `signing_key` is the older form."""
        return list(dict.fromkeys(filter(None, [*(self.signing_keys or ()), self.signing_key])))


class Activity(WireModel):
    at: int | None = None
    kind: str | None = None
    message_at: int | None = None
    message_from: Literal["user", "agent"] | str | None = None
    session_id: str | None = None
    busy: bool | None = None


class AgentInfo(Timestamped):
    id: str
    account: str
    definition: AgentDefinition
    state_dir: str = ""
    status: Literal["idle", "running", "stopped", "error"] | str
    access_role: Role | None = None
    public_read: bool | None = None
    public_chat: bool | None = None
    ask_first: AskFirst | None = None
    activity: Activity | None = None

    @property
    def can_chat(self) -> bool:
        return self.can_write or self.access_role == "chatter"

    @property
    def can_write(self) -> bool:
        return self.access_role in (None, "owner", "writer")


class Collaborator(Timestamped):
    account_id: str
    role: Role
    status: Literal["accepted", "pending"] | str


class Invite(Timestamped):
    agent_id: str
    agent_name: str
    owner_account_id: str
    role: Role


class Continuation(WireModel):
    continuation_id: str
    session_id: str
    title: str | None = None
    reason: str
    created_at: int


class WaitingOnPerson(WireModel):
    run_id: str
    reason: Literal["event", "budget-pause", "approval"] | str
    label: str | None = None


class SessionInfo(Timestamped):
    id: str
    account: str
    agent_id: str
    status: Literal["idle", "streaming", "error", "stopped"] | str
    title: str | None = None
    description: str | None = None
    parent_session_id: str | None = None
    run_id: str | None = None
    child_session_count: int | None = None
    plan: Plan | None = None
    started_by_trigger: StartedByTrigger | None = None
    model_override: ModelChoice | None = None
    thoroughness: Thoroughness | None = None
    continued_from: Continuation | None = None
    continued_to: Continuation | None = None
    copied_seq: int | None = None
    """Our server only, in a fork: the events up to this one are copies, whose usage was another session's."""
    forked_from_id: str | None = None
    """Our server only: a fork's original, until that is deleted."""
    forked_at_id: str | None = None
    """Our server only: the original's event at which it was forked."""
    fork_count: int | None = None
    family_id: str | None = None
    """Our server only: the same in a chat that was forked, in its forks, and in theirs."""
    project_id: str | None = None
    """Our server only: one of the owner's projects. None is the default one."""
    latest_run_id: str | None = None
    """Our server only: the run that most recently took this session's turn."""
    waiting_on_person: WaitingOnPerson | None = None
    """Our server only: a run of this session, or one below it, cannot go on until someone answers."""
    activity: Activity | None = None


class SessionCursor(WireModel):
    updated_before: int
    id_before: str


class ProviderConfig(WireModel):
    type: str
    base_url: str | None = None
    auth_mode: Literal["api-key", "subscription"] | str | None = None
    secret_refs: dict[str, str] | None = None
    """`apiKey` or `oauth`, to the name of a secret."""
    model_defaults: JsonMap | None = None


class ProviderInfo(Timestamped):
    id: str
    name: str
    type: str
    has_secrets: bool = False
    auth_mode: str | None = None
    auth_status: Literal["ok", "needs-login"] | str | None = None
    base_url: str | None = None
    """Of a self-hosted provider. Our server tells its owner; Seed's tells nobody."""


class ModelInfo(WireModel):
    id: str
    name: str


class SecretInfo(Timestamped):
    id: str
    name: str
    has_value: bool = True
    metadata: JsonMap | None = None


class SigningIdentity(Timestamped):
    id: str
    name: str
    account_id: str | None = None
    label: str | None = None
    icon: str | None = None
    server_url: str | None = None
    dev: bool | None = None
    unpublished: bool | None = None
    """Its site lacks the latest profile. Only our server sends this and `publish_error`."""
    publish_error: str | None = None


class MemoryEntry(WireModel):
    path: str
    type: Literal["file", "dir"] | str
    size: int
    updated_at: int
    mime_type: str | None = None
    entry_count: int | None = None
    version: str | None = None


class MemoryTotals(WireModel):
    bytes: int
    files: int
    truncated: bool = False


class MemoryFile(WireModel):
    path: str
    size: int
    updated_at: int
    mime_type: str | None = None
    encoding: Literal["utf8", "binary"] | str
    content: str | None = None
    data: bytes | None = None
    version: str | None = None
    offset: int | None = None
    """Set when `data` is only the range that was asked for. `size` is still the whole file's."""


class ToolDocument(WireModel):
    name: str
    summary: str | None = None
    description: str
    input: JsonMap
    output: JsonMap | None = None
    source: str | None = None
    runtime: Literal["typescript", "python"] | str | None = None


class ToolInfo(ToolDocument, Timestamped):
    kind: Literal["builtin", "lambda", "mcp"] | str
    cid: str
    enabled: bool
    granted: bool
    server: str | None = None
    remote_name: str | None = None


class McpConfig(WireModel):
    url: str
    transport: Literal["http", "sse"] | str | None = None
    headers: dict[str, str] | None = None
    secret_refs: dict[str, str] | None = None


class McpTool(WireModel):
    name: str
    tool_name: str
    description: str | None = None
    input_schema: JsonMap | None = None


class McpStatus(WireModel):
    state: Literal["ok", "error", "unknown"] | str
    error: str | None = None
    checked_at: int | None = None


class McpServer(Timestamped):
    id: str
    name: str
    url: str
    transport: str | None = None
    header_names: list[str] = []
    secret_header_names: list[str] = []
    has_secrets: bool = False
    tools: list[McpTool] = []
    status: McpStatus
