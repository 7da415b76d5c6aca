"""An agent's triggers."""

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.records import SessionInfo
from seed_agents.protocol.triggers import Firing, TriggerInfo, TriggerInput


class TriggersReply(Reply):
    triggers: list[TriggerInfo]


class TriggerReply(Reply):
    trigger: TriggerInfo
    webhook_secret: str | None = None


class GetTriggerReply(TriggerReply):
    sessions: list[SessionInfo] = []
    firings: list[Firing] = []


class TriggerIdReply(Reply):
    trigger_id: str


class ListAgentTriggers(Action[TriggersReply]):
    agent_id: Name


class GetAgentTrigger(Action[GetTriggerReply]):
    trigger_id: Name


class CreateAgentTrigger(Action[TriggerReply]):
    agent_id: Name
    trigger: TriggerInput
    keep_stranger_limits: bool | None = None
    """Our server only: its list of tools only narrows, although the owner sends it."""
    client_request_id: Name | None = None


class UpdateAgentTrigger(Action[TriggerReply]):
    trigger_id: Name
    patch: TriggerInput


class DeleteAgentTrigger(Action[TriggerIdReply]):
    trigger_id: Name
