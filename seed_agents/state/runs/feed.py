"""The runs of one session, kept current for all the tabs of a sign-in."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, aclosing
from functools import partial

from seed_agents.protocol.actions import GetRun, GetSession, ListRuns
from seed_agents.protocol.events import SessionEvent, ToolResult
from seed_agents.protocol.providers import context_window
from seed_agents.protocol.runs import RunInfo
from seed_agents.state.hub import Hub, each_change
from seed_agents.state.runs.forest import MOST_LISTED, Forest, patiently
from seed_agents.state.runs.placement import frozen_at, has_card, order_at
from seed_agents.state.runs.timelines import Timelines
from seed_agents.state.runs.tree import Tree, is_live
from seed_agents.state.transcript.feed import SessionFeed
from seed_agents_ui.rows import Row

_RECENT = 5
_PAUSE_SECONDS = 0.05


class RunsFeed:
    def __init__(self, chat: SessionFeed) -> None:
        self.chat, self.forest = chat, Forest(chat.client)
        self.changes = self.forest.changes
        self.timelines = Timelines(chat.client, self.forest)
        self.context_window = 0
        self._window_of: tuple[object, ...] = ()
        self._own: dict[str, Tree] = {}
        """The runs that took a turn in this session."""
        self._placed_for_good: set[str] = set()
        self._listed_since: int | None = None
        """None before the first list. Runs older than this are beyond the list's limit."""

    async def run(self) -> None:
        async with self.forest.tasks as tasks:
            tasks.create_task(self._list_on_news())
            async with aclosing(each_change(self.changes, pause=_PAUSE_SECONDS)) as changes:
                async for _ in changes:
                    self._place_cards()

    def cards(self) -> list[tuple[Tree, RunInfo]]:
        """The session's own runs that have a card, oldest first."""
        runs = [(tree, self._with_plan(tree.runs[run_id])) for run_id, tree in self._own.items()]
        return sorted((each for each in runs if has_card(*each)), key=lambda each: each[1].created_at)

    def find(self, run_id: str) -> tuple[Tree, RunInfo] | None:
        tree = next((each for each in self.forest.trees.values() if run_id in each.runs), None)
        return tree and (tree, self._with_plan(tree.runs[run_id]))

    def turn_of(self, event: SessionEvent) -> tuple[Tree, RunInfo] | None:
        """The run that wrote the event, if that is certain. A fork has the events, but not their runs."""
        if run_id := event.event.meta and event.event.meta.run_id:
            if run_id not in self._own:
                self.forest.once(("lead", run_id), partial(self._follow_lead, run_id))
            return self.find(run_id) if run_id in self._own else None
        at, own = event.created_at, (tree.runs[run_id] for run_id, tree in self._own.items())
        then = [run for run in own if run.started_at and run.started_at <= at <= (run.finished_at or at)]
        return self.find(then[0].id) if len(then) == 1 else None

    def _with_plan(self, run: RunInfo) -> RunInfo:
        """Some servers keep a model's plan on its session until the run ends."""
        plan = self.chat.session and self.chat.session.plan
        if plan and plan.owner_run_id == run.id and (is_live(run) or not run.plan):
            return run.model_copy(update={"plan": plan})
        return run

    def _place_cards(self) -> None:
        log, cards = self.chat.log, self.cards()
        before = log.revision
        for tree, run in cards:
            # The latest turn may have ended with detached work still going.
            if is_live(run) or run is cards[-1][1]:
                self.forest.has_tree(run)
            if run.id in self._placed_for_good or not (moment := frozen_at(tree, run, log.events)):
                continue
            if (order := order_at(moment, run, log.events)) is not None:
                log.put(Row("run", key=f"card/{run.id}", order=order))
                if run.finished_at and log.events[-1].created_at > run.finished_at:
                    self._placed_for_good.add(run.id)
        if log.revision != before:
            self.chat.changes.announce()

    async def _list_on_news(self) -> None:
        """A run that starts, plans, delegates or pauses always changes its session or adds to its log."""
        chat, seen = self.chat, None
        async with aclosing(each_change(chat.changes, pause=_PAUSE_SECONDS)) as changes:
            async for _ in changes:
                news = (chat.session, chat.agent, len(chat.log.events), chat.problem)
                if chat.session and news != seen:
                    seen = news
                    self.changes.announce()
                    await patiently(self._list)
                    await patiently(self._read_context_window)
                    self.changes.announce()

    async def _read_context_window(self) -> None:
        """Again whenever the model changes."""
        chat = self.chat
        if not (chat.session and chat.agent):
            return
        choices = (chat.session.model_override, chat.agent.definition)
        if choices != self._window_of:
            ask = GetSession(session_id=chat.session_id, after_seq=chat.log.last_seq, limit=1)
            told = (await chat.client.send(ask)).context_window
            self.context_window = told or context_window("", (choices[0] or choices[1]).model)
            self._window_of = choices

    async def _list(self) -> None:
        limit = _RECENT + sum(is_live(tree.runs[run_id]) for run_id, tree in self._own.items())
        runs = [] if self._listed_since is None else await self._newest(limit)
        if self._listed_since is None or (len(runs) == limit and runs[-1].id not in self._own):
            runs = await self._newest(MOST_LISTED)
            self._listed_since = runs[-1].created_at if len(runs) == MOST_LISTED else 0
        for run in runs:
            self._adopt(run)
        for run_id in self._leads():
            self.forest.once(("lead", run_id), partial(self._follow_lead, run_id))

    async def _newest(self, limit: int) -> list[RunInfo]:
        action = ListRuns(session_id=self.chat.session_id, limit=min(limit, MOST_LISTED))
        return (await self.chat.client.send(action)).runs

    def _adopt(self, run: RunInfo) -> None:
        self.forest.add(run)
        self._own[run.id] = self.forest.trees[run.root_run_id]

    def _leads(self) -> Iterator[str]:
        """Runs at or below one that the list lacks, or whose tree is live although its turn is long over."""
        if session := self.chat.session:
            yield from filter(
                None, (session.run_id, session.waiting_on_person and session.waiting_on_person.run_id)
            )
        for event in self.chat.log.events:
            if event.created_at >= (self._listed_since or 0):
                return
            match event.event:
                case ToolResult(name="delegate", output={"runId": str(run_id)}):
                    yield run_id

    async def _follow_lead(self, run_id: str | None) -> None:
        while run_id:
            run = (await self.chat.client.send(GetRun(run_id=run_id))).run
            if run.session_id == self.chat.session_id:
                self._adopt(run)
                self.forest.has_tree(run)
                return
            run_id = run.parent_run_id


_feeds = Hub[RunsFeed]()


def join_runs(chat: SessionFeed) -> AbstractContextManager[RunsFeed]:
    return _feeds.join(chat, lambda: RunsFeed(chat))
