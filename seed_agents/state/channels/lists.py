"""The Named agents section and the Gateway."""

from contextlib import aclosing
from typing import Any

import reflex as rx

from seed_agents.protocol import actions as a
from seed_agents.state.carrying import awaited
from seed_agents.state.channels import views
from seed_agents.state.channels.feed import BindingsFeed, join_bindings
from seed_agents.state.handlers import PROBLEMS, explain, publish, reporting
from seed_agents.state.hub import each_change
from seed_agents.state.identity import current_sign_in, while_signed_in
from seed_agents.state.long_lists import LongList
from seed_agents.state.projects.choice import connect_to_chosen_server
from seed_agents_ui.channels.views import BindingView, NamedAgentView
from seed_agents_ui.forms import Choice

_NONE = LongList([])


@awaited("status", until=lambda state: state.status != "loading" or state.unread)
class ChannelsState(rx.State):
    status: rx.Field[str] = rx.field("loading")
    """Or `ready`, or `not-offered` on a server without the extension."""
    agents_held: rx.Field[list[NamedAgentView]] = rx.field(default_factory=list)
    agents_now: rx.Field[list[NamedAgentView | int]] = rx.field(default_factory=list)
    bindings: rx.Field[list[BindingView]] = rx.field(default_factory=list)
    bindable_held: rx.Field[list[Choice]] = rx.field(default_factory=list)
    bindable_now: rx.Field[list[Choice | int]] = rx.field(default_factory=list)
    unread: rx.Field[str] = rx.field("")
    """Why the lists cannot be read."""
    problem: rx.Field[str] = rx.field("")

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> None:
        await publish(self, problem="")
        try:
            async with while_signed_in(await current_sign_in(self)):
                with join_bindings(await connect_to_chosen_server(self)) as feed:
                    async with aclosing(each_change(feed.changes)) as changes:
                        async for _ in changes:
                            await publish(self, **_shown(feed))
        except PROBLEMS as error:
            await publish(
                self, status="loading", agents=_NONE, bindings=[], bindable=_NONE, unread=explain(error)
            )

    @rx.event(background=True)
    async def unbind(self, binding_id: str) -> None:
        async with reporting(self):
            await (await connect_to_chosen_server(self)).send(a.UnbindChannel(binding_id=binding_id))

    @rx.event(background=True)
    async def delete_agent(self, agent_id: str) -> None:
        async with reporting(self):
            await (await connect_to_chosen_server(self)).send(a.DeleteAgent(agent_id=agent_id))


def _shown(feed: BindingsFeed) -> dict[str, Any]:
    named_first = sorted(feed.agents, key=lambda agent: not agent.handle)
    return {
        "status": "loading" if not feed.loaded else "ready" if feed.is_offered else "not-offered",
        "agents": LongList(views.agent_views(feed)),
        "bindings": views.binding_views(feed),
        "bindable": LongList([Choice(agent.id, agent.title) for agent in named_first]),
        "unread": feed.problem,
    }
