"""The Memory tab. Only the rows in view pass through here; a file's bytes go by `web.memory`."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import cast

import reflex as rx
from pydantic import TypeAdapter

from seed_agents.client.versions import require_version
from seed_agents.protocol import actions as a
from seed_agents.protocol.health import MEMORY_PATHS
from seed_agents.protocol.signing import now_ms
from seed_agents.state import file_urls
from seed_agents.state.agent.feed import MEMORY_CHANGED, AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.memory_listing import current_listing
from seed_agents.state.agent.memory_paths import download_path, linked_path, typed_path, typed_url
from seed_agents.state.agent.page import AgentState, follow_tab
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, explain, publish, route_id, route_query
from seed_agents_ui.memory import MemoryFile, MemoryIndex, MemoryOutcome, MemoryTree, MemoryView
from seed_agents_ui.memory.tree import folders_above

_VIEW = TypeAdapter(MemoryView)
_LONGEST_PATH = 1024


@carries("upload_url", "file", "_view")
class MemoryState(rx.State):
    tree: rx.Field[MemoryTree] = rx.field(default_factory=MemoryTree)
    file: rx.Field[MemoryFile] = rx.field(default_factory=MemoryFile)
    outcome: rx.Field[MemoryOutcome] = rx.field(default_factory=MemoryOutcome)
    upload_url: rx.Field[str] = rx.field("")
    """It also tells whose memory the other vars describe."""
    _view: MemoryView = MemoryView()

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow_tab(self, "memory", self._show, MEMORY_CHANGED)

    @rx.event(background=True)
    async def look(self, view: dict, ref: AgentRef) -> None:
        try:
            await publish(self, _view=_VIEW.validate_python(view))
            async with open_agent(self, ref) as feed:
                await self._show(feed)
        except PROBLEMS as error:
            await publish(self, AgentState, tab_problem=explain(error))
        else:
            await publish(self, AgentState, tab_problem="")

    @rx.event(background=True)
    async def create_file(self, path: str, ref: AgentRef) -> None:
        async def create(feed: AgentFeed) -> MemoryOutcome:
            write = a.WriteAgentMemoryFile(
                agent_id=feed.agent_id, path=typed_path(path), content="", if_version=a.NO_FILE
            )
            return await _add(feed, write)

        await self._attempt("create", ref, create)

    @rx.event(background=True)
    async def fetch(self, url: str, path: str, ref: AgentRef) -> None:
        async def fetch(feed: AgentFeed) -> MemoryOutcome:
            address = typed_url(url)
            target = download_path(address, path)
            download = a.DownloadAgentMemoryFile(
                agent_id=feed.agent_id, url=str(address), path=target, if_version=a.NO_FILE
            )
            return await _add(feed, download)

        await self._attempt("fetch", ref, fetch)

    @rx.event(background=True)
    async def delete(self, path: str, ref: AgentRef) -> None:
        async def delete(feed: AgentFeed) -> MemoryOutcome:
            await feed.client.send(a.DeleteAgentMemoryFile(agent_id=feed.agent_id, path=path))
            return MemoryOutcome(path=path)

        await self._attempt("delete", ref, delete)

    @rx.event(background=True)
    async def publish_to_ipfs(self, path: str, ref: AgentRef) -> None:
        async def upload(feed: AgentFeed) -> MemoryOutcome:
            reply = await feed.client.send(a.UploadAgentMemoryFileToIpfs(agent_id=feed.agent_id, path=path))
            return MemoryOutcome(path=path, address=f"ipfs://{reply.cid}")

        await self._attempt("publish", ref, upload)

    async def _attempt(
        self, action: str, ref: AgentRef, work: Callable[[AgentFeed], Awaitable[MemoryOutcome]]
    ) -> None:
        shown = self.upload_url
        try:
            async with open_agent(self, ref) as feed:
                outcome = await work(feed)
        except PROBLEMS as error:
            outcome = MemoryOutcome(problem=explain(error))
        async with self:
            if self.upload_url == shown:
                self.outcome = replace(outcome, serial=now_ms(), action=action)

    async def _show(self, feed: AgentFeed) -> None:
        place = feed.client.address.url, feed.agent_id
        upload_url = file_urls.memory_url(*place)
        linked = self._linked_path()
        expanded = self._view.expanded if self.upload_url == upload_url else []
        listing = await current_listing(feed, [*expanded, *folders_above(f"{linked}/")])
        # The view and the address are read again, as either may have moved on meanwhile.
        async with self:
            if route_id(self) != feed.agent_id:
                return
            if self.upload_url != upload_url:
                self.upload_url, self._view, self.file = upload_url, MemoryView(), MemoryFile()
            file = _open_file(listing.index, self._linked_path(), *place)
            is_new = (file.path, file.missing) != (self.file.path, self.file.missing)
            tree = listing.index.tree(self._view, reveal=file.path if is_new else "")
            self._view = tree.view
            if tree != self.tree:
                self.tree = tree
            if file != self.file:
                self.file = file

    def _linked_path(self) -> str:
        return linked_path(route_query(self, "file")[:_LONGEST_PATH])


async def _add(feed: AgentFeed, action: a.WriteAgentMemoryFile | a.DownloadAgentMemoryFile) -> MemoryOutcome:
    target = a.MemoryTarget(agent_id=action.agent_id, path=action.path or "", if_version=action.if_version)
    await require_version(feed.client, target)
    reply = await feed.client.send(cast("a.Action[a.MemoryEntryReply]", action))
    # The page opens the file at once, perhaps before the server's own hint has come.
    # A named file is then looked at alone, which would make other servers send all of it.
    feed.memory_changed(reply.entry.path if MEMORY_PATHS in feed.health.extensions else None)
    return MemoryOutcome(path=reply.entry.path)


def _open_file(index: MemoryIndex, path: str, server_url: str, agent_id: str) -> MemoryFile:
    url = file_urls.memory_url(server_url, agent_id, path=path)
    if item := index.items.get(path):
        return MemoryFile(path, item.size, item.updated_at, url, is_folder=item.is_folder)
    return MemoryFile(path, url=url, missing=True)
