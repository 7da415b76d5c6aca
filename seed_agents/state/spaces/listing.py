"""Whether the open agent is published to the account's space, and changing that."""

import asyncio
from collections.abc import Awaitable, Callable

import reflex as rx

from seed_agents.accounts import SignIn
from seed_agents.client import ServerAddress
from seed_agents.hypermedia.spaces import Space
from seed_agents.state import routes
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.identity import current_sign_in
from seed_agents.state.spaces import publishing
from seed_agents_ui.spaces import Listing

# They end, because Reflex does not cancel an `on_mount` handler when its page is left.
_PAUSES_BEFORE_READS = (0, 3, 10, 20, 30, 60, 60, 60, 60)


@carries("listing", "other_server")
class ListingState(rx.State):
    listing: rx.Field[Listing] = rx.field(default_factory=Listing)
    busy: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    other_server: rx.Field[str] = rx.field("")
    """The one that publishing would replace, while the person is asked."""
    _attempt: int = 0

    @rx.event(background=True)
    async def load(self, ref: AgentRef) -> None:
        await publish(self, listing=Listing(), problem="")
        for seconds in _PAUSES_BEFORE_READS:
            attempt = self._attempt
            await asyncio.sleep(seconds)
            if seconds and (self.listing.space_name or attempt != await self._latest_attempt()):
                return
            await self._run(ref, lambda sign_in, _: publishing.own_space(sign_in))

    @rx.event(background=True)
    async def add(self, ref: AgentRef, replacing: str) -> None:
        await self._run(
            ref,
            lambda sign_in, feed: publishing.publish_agent(
                sign_in, feed.client.address, feed.agent, replacing
            ),
        )

    @rx.event(background=True)
    async def withdraw(self, ref: AgentRef) -> None:
        await self._run(
            ref, lambda sign_in, feed: publishing.withdraw_agent(sign_in, feed.client.address, feed.agent_id)
        )

    @rx.event
    def keep_server(self) -> None:
        self.other_server = ""

    async def _latest_attempt(self) -> int:
        async with self:
            return self._attempt

    async def _run(self, ref: AgentRef, step: Callable[[SignIn, AgentFeed], Awaitable[Space]]) -> None:
        async with self:
            attempt = self._attempt = self._attempt + 1
            self.busy, self.other_server = True, ""
        try:
            async with open_agent(self, ref) as feed:
                space = await step(await current_sign_in(self), feed)
            outcome = {"listing": _listing(space, feed.client.address, feed.agent_id)}
        except publishing.OtherServer as conflict:
            outcome = {"other_server": conflict.space.server_url}
        except PROBLEMS as error:
            outcome = {"problem": explain(error)}
        async with self:
            # A slow site may answer when the tab shows another agent.
            is_latest = self._attempt == attempt
        if is_latest:
            await publish(self, busy=False, **{"problem": "", **outcome})


def _listing(space: Space, server: ServerAddress, agent_id: str) -> Listing:
    return Listing(
        space_name=space.name or "Your space",
        is_published=agent_id in publishing.agents_on(space, server),
        href=routes.space_url(f"hm://{space.account}"),
    )
