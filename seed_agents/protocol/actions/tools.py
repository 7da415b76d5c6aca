"""An agent's tools."""

from seed_agents.protocol.actions.agents import AgentIdReply
from seed_agents.protocol.actions.base import Action, Name
from seed_agents.protocol.records import ToolDocument, ToolInfo


class ToolsReply(AgentIdReply):
    tools: list[ToolInfo]


class ToolReply(AgentIdReply):
    tool: ToolInfo


class DeletedToolReply(AgentIdReply):
    name: str
    deleted: bool


class ListAgentTools(Action[ToolsReply]):
    agent_id: Name


class SaveAgentTool(Action[ToolReply]):
    agent_id: Name
    tool: ToolDocument
    previous_name: Name | None = None
    """Needed to edit a tool, even if its name stays the same."""


class DeleteAgentTool(Action[DeletedToolReply]):
    agent_id: Name
    name: Name
