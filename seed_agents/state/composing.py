"""What a person may do at the foot of a session's page."""

import asyncio
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents.client import AgentsClient, Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol.actions import GetRun
from seed_agents.protocol.frames import RunChanged, Subscribed
from seed_agents.protocol.runs import FINAL_RUN_STATUSES
from seed_agents.state import file_urls, routes
from seed_agents.state.handlers import publish
from seed_agents.state.hub import each_change
from seed_agents.state.transcript.feed import RETRY_SECONDS, SessionFeed, session_on_page


@dataclass(frozen=True)
class Place:
    server: str = ""
    session_id: str = ""
    agent_id: str = ""


class ComposingState(rx.State):
    place: rx.Field[Place] = rx.field(default_factory=Place)
    """These vars outlive a page, so the next one checks whom they describe."""
    upload_url: rx.Field[str] = rx.field("")
    no_tools_because: rx.Field[str] = rx.field("")
    parent_href: rx.Field[str] = rx.field("")
    """Set while the parent's run drives this session."""

    @rx.event(background=True, supersedes=True)
    async def watch(self) -> None:
        # The page's own watcher says what went wrong.
        with suppress(SeedAgentsError):
            async with session_on_page(self) as feed:
                await self._follow(feed)

    async def _follow(self, feed: SessionFeed) -> None:
        driver: asyncio.Task[None] | None = None
        shown = None
        try:
            async with aclosing(each_change(feed.changes, pause=0.05)) as changes:
                async for _ in changes:
                    if not (session := feed.session):
                        continue
                    if driver is None and session.parent_session_id and session.run_id:
                        driver = asyncio.create_task(_until_finished(feed.client, session.run_id))
                        driver.add_done_callback(lambda _: feed.changes.announce())
                        # A finished child should not flash the line that stands in for the composer.
                        await asyncio.wait([driver], timeout=0.15)
                    view = _view_of(feed, driven=driver is not None and not driver.done())
                    if view != shown:
                        await publish(self, **(shown := view))
        finally:
            if driver:
                driver.cancel()


def _view_of(feed: SessionFeed, *, driven: bool) -> dict[str, Any]:
    session, server = feed.session, feed.client.address.url
    assert session
    parent_id = session.parent_session_id if driven else None
    return {
        "place": Place(server, session.id, session.agent_id),
        "upload_url": file_urls.session_upload_url(server, session.id),
        "no_tools_because": _why_no_tools(feed),
        "parent_href": routes.session_url(server, parent_id, session.agent_id) if parent_id else "",
    }


def _why_no_tools(feed: SessionFeed) -> str:
    if feed.agent and not feed.agent.can_write:
        return "Running a tool needs write access to this agent."
    return "The agent is working. Tools can run when it has finished." if feed.busy else ""


async def _until_finished(client: AgentsClient, run_id: str) -> None:
    """A session reads as idle while its run waits, so only the run can tell."""
    while True:
        try:
            run = (await client.send(GetRun(run_id=run_id))).run
            if run.status in FINAL_RUN_STATUSES:
                return
            async with aclosing(client.watch(f"runs/{run.root_run_id}")) as frames:
                async for frame in frames:
                    if isinstance(frame, Subscribed):
                        run = (await client.send(GetRun(run_id=run_id))).run
                    elif isinstance(frame, RunChanged) and frame.value.id == run_id:
                        run = frame.value
                    if run.status in FINAL_RUN_STATUSES:
                        return
        except Unreachable:
            await asyncio.sleep(RETRY_SECONDS)
        except Refusal:
            return
