"""What a server says about itself, unsigned."""

from seed_agents.protocol.model import WireModel

PROTOCOL_HEADER = "X-Agents-Protocol"
PRIVATE_VISITOR_CHATS = "private-visitor-chats"
"""An extension: a visitor sees only their own chats, in which the agent cannot write or run code."""
STRANGER_LIMITS = "stranger-limits"
"""An extension: a chat that a stranger's activity starts can only read what is public, and reply."""
TEAMS = "teams"
"""An extension: projects, definitions, model profiles, teams and subagents."""
APPROVALS = "approvals"
"""An extension: tools can be set to ask first, and a run then waits for `DecideApproval`."""
REVOKE_SIGNER = "revoke-signer"
"""An extension: `RevokeSigner` ends a delegated key's right to act for an account."""
VISITOR_POLICY = "visitor-policy"
"""An extension: visitors have limits, and `SetVisitorPolicy` changes those and what their chats may do."""
MEMORY_PATHS = "memory-paths"
"""An extension: a hint about memory names the file that changed."""
MEMORY_BATCHES = "memory-batches"
"""An extension: `ReadAgentMemoryFiles` and `WriteAgentMemoryFiles` carry many small files at once."""
FORKS = "forks"
"""An extension: `ForkSession` makes a new session from the start of another's log."""
COSTS = "costs"
"""An extension: replies and runs have a `cost`, and there are `GetAgentCost` and `GetRunSpans`."""
NOT_ADMITTED = "not_admitted"
"""The `code` of a 403 to an account that the server's operator has not listed."""
ALREADY_SENT = "already_sent"
"""The `code` of a 409 to an envelope that has acted before."""
SIGNER_REVOKED = "signer_revoked"
"""The `code` of a 401 to a key that has been revoked."""


class WebTools(WireModel):
    search: bool | None = None
    read_browser: bool | None = None


class Health(WireModel):
    """A capability that is None is unknown, and should be treated as present."""

    status: str
    uptime: float = 0
    version: str = ""
    protocol: int = 1
    min_client_protocol: int = 1
    hm_server_url: str | None = None
    ipfs_server_url: str | None = None
    web_tools: WebTools | None = None
    subscription_auth: bool | None = None
    code_exec: bool | None = None
    code_exec_runtimes: list[str] | None = None
    code_exec_reason: str | None = None
    code_exec_reason_code: str | None = None
    extensions: list[str] = []
    """What the server offers beyond Seed's own protocol."""
