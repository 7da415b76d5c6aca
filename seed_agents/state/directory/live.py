"""How a tab joins its account's feeds."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, aclosing, asynccontextmanager, suppress

import reflex as rx

from seed_agents.state.connections import client_for, known_servers
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.hub import Hub, each_change
from seed_agents.state.identity import SignedOut, current_sign_in, while_signed_in

_feeds = Hub[ServerFeed]()


@asynccontextmanager
async def server_feeds(state: rx.State) -> AsyncIterator[list[ServerFeed]]:
    """One feed per known server, for as long as this browser stays signed in."""
    sign_in = await current_sign_in(state)
    async with while_signed_in(sign_in):
        with ExitStack() as joined:
            yield [
                joined.enter_context(
                    _feeds.join(
                        (sign_in.id, server.url), lambda s=server: ServerFeed(s, client_for(sign_in, s))
                    )
                )
                for server in known_servers()
            ]


async def follow(state: rx.State, show: Callable[[list[ServerFeed]], Awaitable[None]]) -> None:
    """Calls `show` now and after each change, until the page is left or the sign-in ends."""
    with suppress(SignedOut):
        async with (
            server_feeds(state) as feeds,
            aclosing(each_change(*(f.changes for f in feeds))) as changes,
        ):
            async for _ in changes:
                await show(feeds)
