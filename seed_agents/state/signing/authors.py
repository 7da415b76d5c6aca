"""Author as, on the Tools tab."""

from typing import Any

import reflex as rx

from seed_agents.protocol.actions import ListSigningIdentities
from seed_agents.protocol.records import AgentDefinition
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.signing import views
from seed_agents_ui.identities import IdentityView


def with_key(definition: AgentDefinition, name: str, *, granted: bool) -> dict[str, Any]:
    names = [each for each in definition.key_names if each != name] + [name] * granted
    return {"signing_keys": names, "signing_key": None}


class AuthorsState(rx.State):
    agent_id: rx.Field[str] = rx.field("")
    granted: rx.Field[list[IdentityView]] = rx.field(default_factory=list)
    others: rx.Field[list[IdentityView]] = rx.field(default_factory=list)
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow_tab(self, "tools", self._show, views.HINT)

    @rx.event(background=True)
    async def set_granted(self, name: str, granted: bool, ref: AgentRef) -> None:
        try:
            async with open_agent(self, ref) as feed:
                await feed.update(lambda definition: with_key(definition, name, granted=granted))
        except PROBLEMS as problem:
            await publish(self, problem=f"That did not work. {explain(problem)}")

    async def _show(self, feed: AgentFeed) -> None:
        listed = (await feed.client.send(ListSigningIdentities(agent_id=feed.agent_id))).identities
        known = {each.name: views.view_of(each, feed.client.address.url, feed.health) for each in listed}
        granted = [
            known.pop(name, None)
            or IdentityView(name, name, status="Missing", note="The server has no such key.")
            for name in feed.agent.definition.key_names
        ]
        await publish(self, agent_id=feed.agent_id, granted=granted, others=[*known.values()], problem="")
