"""The Running subagents section."""

from contextlib import suppress
from heapq import merge

import reflex as rx
from pydantic import TypeAdapter, ValidationError

from seed_agents.protocol.actions import CancelRun
from seed_agents.protocol.teams import Subagent
from seed_agents.state.carrying import carries
from seed_agents.state.handlers import assign, publish, reporting
from seed_agents.state.projects import views
from seed_agents.state.projects.choice import connect_to_project
from seed_agents.state.projects.roster import Chosen, follow_roster, open_roster
from seed_agents_ui.teams.views import SubagentView

_PAGE_SIZE = 8
_MARKS = TypeAdapter(dict[str, int])


@carries("_finished_rows")
class SubagentsState(rx.State):
    cleared: str = rx.LocalStorage("", name="sa-cleared-subagents")
    """For each account and server, the time by that server's clock up to which finished rows are hidden."""
    subagents: rx.Field[list[SubagentView]] = rx.field(default_factory=list)
    live: rx.Field[int] = rx.field(0)
    has_more: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    _finished_rows: int = _PAGE_SIZE

    @rx.event(background=True)
    async def watch(self) -> None:
        await publish(self, problem="")
        await follow_roster(self, self._show)

    @rx.event(background=True)
    async def clear_finished(self) -> None:
        async with reporting(self), open_roster(self) as chosen:
            if chosen.feed:
                chosen.feed.refused.clear()
                chosen.feed.changes.announce()
            async with self:
                # A refusal has no chat, and its time is not by the server's clock.
                if ends := [row.at for row in self.subagents if row.href and row.state in ("done", "error")]:
                    self.cleared = _MARKS.dump_json(self._marks() | {_mark_name(chosen): max(ends)}).decode()
            await self._show(chosen)

    @rx.event(background=True)
    async def show_more(self) -> None:
        async with reporting(self), open_roster(self) as chosen:
            await publish(self, _finished_rows=self._finished_rows + 3 * _PAGE_SIZE)
            if chosen.feed and len(chosen.feed.subagents) < self._finished_rows + self.live:
                chosen.feed.read_older()
            await self._show(chosen)

    @rx.event(background=True)
    async def cancel(self, run_id: str) -> None:
        async with reporting(self):
            client, _ = await connect_to_project(self)
            await client.send(CancelRun(run_id=run_id))

    def _marks(self) -> dict[str, int]:
        with suppress(ValidationError):
            return _MARKS.validate_json(self.cleared)
        return {}

    async def _show(self, chosen: Chosen) -> None:
        if not (feed := chosen.feed):
            return
        by_name = {each.name: each for each in feed.definitions}
        live = {each.run_id for each in feed.subagents if each.state not in ("done", "error")}
        async with self:
            mark = self._marks().get(_mark_name(chosen), 0)
            finished = [each for each in feed.subagents if each.run_id not in live and _end(each) > mark]
            # By their end, so that a long run does not drop out of sight as it finishes.
            latest = sorted(finished, key=_end, reverse=True)[: self._finished_rows]
            shown = live | {each.run_id for each in latest}
            url = chosen.place.server_url
            started = (
                views.subagent_view(url, each, by_name.get(each.name))
                for each in feed.subagents
                if each.run_id in shown
            )
            assign(
                self,
                subagents=list(merge(feed.refused, started, key=lambda row: row.at, reverse=True)),
                live=len(live),
                has_more=len(finished) > len(latest) or (feed.has_older and _end(feed.subagents[-1]) > mark),
            )


def _end(subagent: Subagent) -> int:
    return subagent.finished_at or subagent.created_at


def _mark_name(chosen: Chosen) -> str:
    return chosen.place.key.rpartition(" ")[0]
