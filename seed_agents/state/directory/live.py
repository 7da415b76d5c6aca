"""How a tab joins its account's feeds."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress

import reflex as rx

from seed_agents.accounts import SignIn
from seed_agents.client import AgentsClient
from seed_agents.state.connections import client_for, known_servers
from seed_agents.state.directory.feed import ServerFeed
from seed_agents.state.hub import Changes, Hub, each_change
from seed_agents.state.identity import SignedOut, current_sign_in, while_signed_in
from seed_agents.state.server_list import list_changes
from seed_agents.state.spaces.reading import link_in_play, space_at

_SPACE_CHECK_SECONDS = 5


class Directory:
    """Runs one feed for each of a sign-in's servers, as they come and go."""

    def __init__(self, sign_in: SignIn) -> None:
        self.feeds: list[ServerFeed] = []
        self.changes = Changes()
        self._sign_in = sign_in
        self._running: dict[AgentsClient, tuple[ServerFeed, asyncio.Task[None]]] = {}
        self._refreshing = asyncio.Lock()

    async def run(self) -> None:
        following_space = asyncio.create_task(self._follow_space())
        try:
            async with aclosing(each_change(list_changes(self._sign_in.account_id), pause=0)) as changes:
                async for _ in changes:
                    await self.refresh()
        finally:
            following_space.cancel()
            for _, task in self._running.values():
                task.cancel()

    async def _follow_space(self) -> None:
        shown = None
        while link := link_in_play(self._sign_in):
            lookup = space_at(link)
            if (found := (await lookup.renewed(), lookup.problem)) != shown:
                shown = found
                list_changes(self._sign_in.account_id).announce()
            await asyncio.sleep(_SPACE_CHECK_SECONDS)

    async def refresh(self) -> None:
        async with self._refreshing:
            servers = {client_for(self._sign_in, each): each for each in await known_servers(self._sign_in)}
        for client, (feed, task) in list(self._running.items()):
            if client not in servers or task.done() or feed.server.published != servers[client].published:
                task.cancel()
                del self._running[client]
        for client, server in servers.items():
            if client not in self._running:
                feed = ServerFeed(server, client, self.changes)
                self._running[client] = feed, asyncio.create_task(feed.run())
            self._running[client][0].server = server
        self.feeds = [self._running[client][0] for client in servers]
        self.changes.announce()


_directories = Hub[Directory]()


@asynccontextmanager
async def _joined(state: rx.State) -> AsyncIterator[Directory]:
    sign_in = await current_sign_in(state)
    async with while_signed_in(sign_in):
        with _directories.join((sign_in.id, sign_in.visit), lambda: Directory(sign_in)) as directory:
            await directory.refresh()
            yield directory


@asynccontextmanager
async def server_feeds(state: rx.State) -> AsyncIterator[list[ServerFeed]]:
    """One feed per known server, for as long as this browser stays signed in."""
    async with _joined(state) as directory:
        yield directory.feeds


async def follow(state: rx.State, show: Callable[[list[ServerFeed]], Awaitable[None]]) -> None:
    """Calls `show` now and after each change, until the page is left or the sign-in ends."""
    with suppress(SignedOut):
        async with _joined(state) as directory, aclosing(each_change(directory.changes)) as changes:
            async for _ in changes:
                await show(directory.feeds)
