"""The session page's one dialog for a row's details, or for the system prompt."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.client.events import whole_event
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import PROBLEMS, explain, publish
from seed_agents.state.transcript.feed import SessionFeed
from seed_agents.state.transcript.info import row_info
from seed_agents.state.transcript.tabs import tabs
from seed_agents_ui.parts import Part
from seed_agents_ui.row_info import RowInfo

_PROMPT = RowInfo("System prompt", "Exactly what the model would be sent if this chat went on now.")


@carries("info", "conversation")
class RowInfoState(rx.State):
    info: rx.Field[RowInfo] = rx.field(default_factory=RowInfo)
    conversation: rx.Field[str] = rx.field("")
    """The one that the dialog is open for."""

    @rx.event(background=True, supersedes=True)
    async def show_event(self, event_id: str) -> None:
        async def read(feed: SessionFeed) -> RowInfo:
            if not (event := feed.log.event(event_id)):
                raise Refusal("That row is not in this chat.", 404)
            result = feed.log.results.get(event.seq)
            whole = await whole_event(feed.client, event), result and await whole_event(feed.client, result)
            # Loading the price list would hold up every tab.
            return await asyncio.to_thread(row_info, *whole, feed.log.start_of_reply(event), feed.log.scene)

        await self._show(RowInfo("Details"), read)

    @rx.event(background=True, supersedes=True)
    async def show_prompt(self) -> None:
        async def read(feed: SessionFeed) -> RowInfo:
            prompt = (await feed.catch_up()).system_prompt_markdown
            absent = Part("note", text="This server does not say what it sends.")
            return replace(_PROMPT, parts=[Part("code", "Markdown", prompt) if prompt else absent])

        await self._show(_PROMPT, read)

    @rx.event
    def close(self) -> None:
        self.conversation = ""

    def _moved_in(self) -> None:
        if self.info.loading:
            self.conversation = ""

    async def _show(self, empty: RowInfo, read: Callable[[SessionFeed], Awaitable[RowInfo]]) -> None:
        try:
            if viewer := await tabs.own_viewer(self):
                await publish(self, info=replace(empty, loading=True), conversation=viewer.conversation)
                await publish(self, info=await read(viewer.feed))
        except PROBLEMS as error:
            await publish(self, info=replace(empty, problem=explain(error)))
