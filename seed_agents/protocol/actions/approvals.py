"""Which of an agent's tools ask first, and the answers. Only a server with `APPROVALS` has these."""

from seed_agents.protocol.actions.agents import AgentIdReply
from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.approvals import AskFirst


class AskFirstReply(AgentIdReply):
    ask_first: AskFirst


class DecisionReply(Reply):
    decided: bool
    """False if the call no longer waits: someone else answered, its time ran out, or its run ended."""


class SetAskFirst(Action[AskFirstReply]):
    """Changes only what it names, so that two people's edits do not undo each other."""

    agent_id: Name
    tools: dict[str, bool] = {}
    in_channels: bool | None = None


class DecideApproval(Action[DecisionReply]):
    run_id: Name
    approval_id: Name
    approve: bool
    client_request_id: Name | None = None
