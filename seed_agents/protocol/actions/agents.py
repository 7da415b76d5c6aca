"""Agents and who they are shared with."""

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import AgentDefinition, AgentInfo, Collaborator, Invite, Role, SessionInfo
from seed_agents.protocol.visitors import VisitorPolicy

ASSISTANT_REQUEST_ID = "local-assistant-bootstrap-v1"
"""Seed's own apps use it too. Racing windows make one Assistant with it, and a deleted one stays deleted."""


class AgentIdReply(Reply):
    agent_id: str


class AgentReply(Reply):
    agent: AgentInfo


class AgentsReply(Reply):
    agents: list[AgentInfo]
    not_admitted: str | None = None
    """Our server only: why the account can own nothing there, and what to do about it."""


class GetAgentReply(AgentReply):
    sessions: list[SessionInfo] | None = None
    """Protocol 1 only."""
    session_count: int | None = None


class CollaboratorReply(Reply):
    collaborator: Collaborator


class CollaboratorsReply(AgentIdReply):
    collaborators: list[Collaborator]
    public_read: bool = False
    public_chat: bool = False
    visitor_policy: VisitorPolicy | None = None


class VisitorPolicyReply(AgentIdReply):
    visitor_policy: VisitorPolicy


class RemovedCollaboratorReply(AgentIdReply):
    account_id: str


class InvitesReply(Reply):
    invites: list[Invite]


class ListAgents(Action[AgentsReply]):
    without_prompts: bool | None = None
    """Our server then leaves each system prompt empty. Others ignore it."""


class CreateAgent(Action[AgentIdReply]):
    definition: AgentDefinition
    client_request_id: Name | None = None


class GetAgent(Action[GetAgentReply]):
    agent_id: Name


class UpdateAgent(Action[GetAgentReply]):
    """Replaces the whole definition."""

    reply_name = "GetAgentResponse"
    agent_id: Name
    definition: AgentDefinition


class DeleteAgent(Action[AgentIdReply]):
    agent_id: Name


class ListAgentCollaborators(Action[CollaboratorsReply]):
    agent_id: Name


class InviteAgentCollaborator(Action[CollaboratorReply]):
    agent_id: Name
    account_id: Name
    role: Role


class RemoveAgentCollaborator(Action[RemovedCollaboratorReply]):
    agent_id: Name
    account_id: Name


class ListAgentInvites(Action[InvitesReply]):
    pass


class AcceptAgentInvite(Action[AgentReply]):
    agent_id: Name


class DeclineAgentInvite(Action[AgentIdReply]):
    agent_id: Name


class SetAgentPublicRead(Action[AgentReply]):
    agent_id: Name
    public_read: bool


class SetAgentPublicChat(Action[AgentReply]):
    agent_id: Name
    public_chat: bool


class SetVisitorPolicy(Action[VisitorPolicyReply]):
    agent_id: Name
    changes: JsonMap
    """Fields of `VisitorPolicy`. The others stay as they are."""
