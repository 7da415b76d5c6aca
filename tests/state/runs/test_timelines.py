import asyncio
from types import SimpleNamespace

from seed_agents.protocol.health import COSTS
from seed_agents.protocol.spans import RunSpans, Span
from seed_agents.state.runs import timelines
from seed_agents.state.runs.forest import Forest
from tests.support.run_records import run, tree_from


class Server:
    """It answers each request for spans with the next of `replies`."""

    def __init__(self, extensions, *replies):
        self.extensions, self.replies = extensions, list(replies)

    async def health(self):
        return self

    async def send(self, _action):
        return SimpleNamespace(runs=[self.replies.pop(0)], has_more=False)


async def drawer_when_settled(server, tree, top):
    forest = Forest(server)
    shown = timelines.Timelines(server, forest)
    async with forest.tasks:
        while (reading := shown.of(tree, top, lambda _: "")).is_busy:
            await asyncio.sleep(0)
    return reading.drawer


async def test_a_tools_end_is_noticed_although_its_run_does_not_change(monkeypatch):
    monkeypatch.setattr(timelines, "_PAUSE_SECONDS", 0)
    tool, model = (Span(kind=kind, status="running", started_at=100) for kind in ("tool", "model"))
    done = Span(kind="tool", started_at=100, finished_at=200)
    server = Server(
        [COSTS], RunSpans(run_id="root", open=tool), RunSpans(run_id="root", ended=[done], open=model)
    )
    rows = (await drawer_when_settled(server, *tree_from(run()))).timeline.rows
    assert [(row.kind, row.status) for row in rows] == [("tool", "done"), ("model", "running")]


async def test_another_server_shows_its_runs_and_says_what_is_missing(monkeypatch):
    monkeypatch.setattr(timelines, "_PAUSE_SECONDS", 0)
    child = run("child", under="root", usage={"total": 900})
    drawer = await drawer_when_settled(Server([]), *tree_from(run(), child))
    assert drawer.note.startswith("This server does not time")
    assert [(row.label, row.tokens, row.cost) for row in drawer.timeline.rows] == [
        ("Child", "900", "unknown")
    ]
