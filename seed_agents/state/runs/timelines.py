"""Timelines, which are read only while a page shows them, and then only what is new of them."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

from seed_agents.client import AgentsClient
from seed_agents.protocol.actions import GetRunSpans
from seed_agents.protocol.health import COSTS
from seed_agents.protocol.runs import RunInfo
from seed_agents.state.runs.drawers import closed_drawer
from seed_agents.state.runs.forest import Forest, patiently
from seed_agents.state.runs.lines import LinkTo
from seed_agents.state.runs.steps import Step, step_of
from seed_agents.state.runs.tree import Tree, is_live
from seed_agents.state.runs.waterfall import Waterfall
from seed_agents_ui.runs import Drawer

_PAUSE_SECONDS = 1.0
_STALE = -1
_NO_SPANS = "This server does not time a model's requests and tool calls, so only runs and scripts are shown."


@dataclass
class Reading:
    ended: defaultdict[str, list[Step]] = field(default_factory=lambda: defaultdict(list))
    under_way: dict[str, Step] = field(default_factory=dict)
    waterfall: Waterfall | None = None
    drawer: Drawer | None = None
    version: int = _STALE
    """The tree's, when this was last read."""
    is_busy: bool = False


class Timelines:
    def __init__(self, client: AgentsClient, forest: Forest) -> None:
        self._client, self._forest = client, forest
        self._readings = defaultdict[str, Reading](Reading)
        self._has_spans: bool | None = None

    def of(self, tree: Tree, top: RunInfo, link_to: LinkTo) -> Reading:
        """As last read. If it may have changed since, it is read again, and that is announced."""
        reading = self._readings[top.id]
        if reading.version != tree.version and not reading.is_busy:
            reading.version, reading.is_busy = tree.version, True
            self._forest.tasks.create_task(self._refresh(reading, tree, top.id, link_to))
        return reading

    async def _refresh(self, reading: Reading, tree: Tree, top_id: str, link_to: LinkTo) -> None:
        problem = await patiently(partial(self._read, reading, top_id))
        steps = dict(reading.ended)
        for run_id, step in reading.under_way.items():
            # The run may have ended while the reply was on its way.
            if (run := tree.runs.get(run_id)) and is_live(run):
                steps[run_id] = [*steps[run_id], step]
                # A tool's end changes no run, so nothing would tell of it.
                if step.kind == "tool":
                    reading.version = _STALE
        top = tree.runs[top_id]
        reading.waterfall = Waterfall(tree, top, steps, link_to)
        timeline = reading.waterfall.timeline
        if problem:
            note = f"Part of this timeline could not be read. {problem}"
        else:
            note = ("" if timeline.rows else "Nothing has happened yet.") if self._has_spans else _NO_SPANS
        reading.drawer = replace(
            closed_drawer("timeline", top), note=note, timeline=timeline if timeline.rows else None
        )
        self._forest.changes.announce()
        await asyncio.sleep(_PAUSE_SECONDS)
        reading.is_busy = False
        if reading.version != tree.version:
            self._forest.changes.announce()

    async def _read(self, reading: Reading, top_id: str) -> None:
        if self._has_spans is None:
            self._has_spans = COSTS in (await self._client.health()).extensions
        has_more = self._has_spans
        while has_more:
            known = {run_id: len(ended) for run_id, ended in reading.ended.items()}
            reply = await self._client.send(GetRunSpans(run_id=top_id, known=known))
            reading.under_way = {}
            for each in reply.runs:
                ended = reading.ended[each.run_id]
                ended += [
                    step_of(f"{each.run_id}/{n}", span) for n, span in enumerate(each.ended, len(ended))
                ]
                if each.open:
                    reading.under_way[each.run_id] = step_of(f"{each.run_id}/{len(ended)}", each.open)
            has_more = reply.has_more and any(each.ended for each in reply.runs)
