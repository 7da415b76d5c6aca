"""Which calls must be approved before they run."""

from typing import Any

from sqlalchemy import Row

from seed_agents.protocol.approvals import ASKED_IN_CHANNELS, WRITING_TRIGGERS, AskFirst
from seed_agents.server.store import agents
from seed_agents.server.store.database import Transaction

LARGEST_SHOWN = 256 * 1024


class MustAsk(Exception):
    """Raised in place of running a call, so a caller that knows nothing of approvals cannot skip one."""

    def __init__(self, tool: str, arguments: Any) -> None:
        super().__init__(tool)
        self.tool = tool
        self.input = arguments


def setting_of(agent: Row) -> AskFirst:
    return AskFirst.from_wire(agent.ask_first or {})


def names_asked_for(tx: Transaction, agent: Row, run: Row) -> frozenset[str]:
    """Work that was handed down also asks for whatever the agents above it would have."""
    ids = run.agents_above or []
    above = {each.id: setting_of(each) for each in agents.among(tx, ids)} if ids else {}
    own = setting_of(agent)
    names = {name for setting in above.values() for name in setting.tools}
    if names:
        # A trigger's runs have no agent above them, so writing one would shed these rules.
        names.add(WRITING_TRIGGERS)
    addressed = above.get(ids[0], AskFirst()) if ids else own
    if run.channel and addressed.in_channels:
        names |= ASKED_IN_CHANNELS
    return frozenset(names.union(own.tools))
