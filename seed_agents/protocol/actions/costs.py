"""Where money and time went. Only a server with `COSTS` has these."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from seed_agents.protocol.actions.base import Action, Name, Reply
from seed_agents.protocol.costs import MOST_DAYS, DailyCost
from seed_agents.protocol.spans import RunSpans


class AgentCostReply(Reply):
    today: int
    """By the server's clock."""
    days: list[DailyCost]


class RunSpansReply(Reply):
    runs: list[RunSpans]
    """Those that have a new span or an open one."""
    has_more: bool = False


class GetAgentCost(Action[AgentCostReply]):
    agent_id: Name
    days: Annotated[int, Field(ge=1, le=MOST_DAYS)] = 30
    """Today is one of them."""


class GetRunSpans(Action[RunSpansReply]):
    """Of a run and all below it. A script has none, as its journal tells the same."""

    run_id: Name
    known: dict[str, NonNegativeInt] = {}
    """By run id, how many ended spans to leave out."""
