"""Run trees, read when they are needed. A live one is subscribed to, and a finished one is read once."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import aclosing, suppress
from functools import partial

from tenacity import AsyncRetrying, retry_if_exception_type, wait_fixed

from seed_agents.client import AgentsClient, SeedAgentsError, Unreachable
from seed_agents.protocol.actions import GetRunJournal, ListRuns
from seed_agents.protocol.runs import RunInfo
from seed_agents.state.hub import Changes
from seed_agents.state.runs.tree import Tree, is_live, is_script
from seed_agents.state.transcript.feed import RETRY_SECONDS

MOST_LISTED = 200
"""The wire's limit. `ListRuns` has no second page."""
_QUIET_SECONDS = 1.0


async def patiently(work: Callable[[], Awaitable[None]]) -> str:
    """Tries again for as long as the server is away. Returns why it refused, if it did."""
    try:
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(Unreachable), wait=wait_fixed(RETRY_SECONDS)
        ):
            with attempt:
                await work()
    except SeedAgentsError as problem:
        return str(problem)
    return ""


class Forest:
    def __init__(self, client: AgentsClient) -> None:
        self.changes = Changes()
        self.tasks = asyncio.TaskGroup()
        """Its owner enters this for as long as the trees are to be kept."""
        self.trees: dict[str, Tree] = {}
        self._client = client
        self._jobs: dict[Hashable, asyncio.Task[None]] = {}
        self._read: set[str] = set()

    def add(self, run: RunInfo) -> None:
        """Takes a run from a list. Once its tree has been read, that knows better while the run is live.

        One that has ended can still be charged, for its chat's title.
        """
        tree = self.trees.setdefault(run.root_run_id, Tree())
        known = tree.runs.get(run.id)
        if run.root_run_id not in self._read or not (known and is_live(known)) or tree.problem:
            tree.put(run)

    def has_tree(self, run: RunInfo) -> bool:
        """Whether the run's whole tree is here, or cannot be had. If not, it is sent for."""
        root_id = run.root_run_id
        return (
            self.once(root_id, partial(self._follow, root_id), self.trees[root_id]) or root_id in self._read
        )

    def has_journals(self, top: RunInfo) -> bool:
        """The same for the journals at and below a run. Those of a live tree come with its subscription."""
        tree = self.trees[top.root_run_id]
        if tree.is_live:
            return True
        done = self.once(("journals", top.id), partial(self._read_journals, tree, top), tree)
        return done or tree.was_watched

    def once(self, key: Hashable, work: Callable[[], Awaitable[None]], tree: Tree | None = None) -> bool:
        """Starts the work unless that was done before, and says whether it has ended."""

        async def job() -> None:
            if (problem := await patiently(work)) and tree:
                tree.problem = problem

        if key not in self._jobs:
            self._jobs[key] = self.tasks.create_task(job())
            self._jobs[key].add_done_callback(lambda _: self.changes.announce())
        return self._jobs[key].done()

    async def _follow(self, root_id: str) -> None:
        tree = self.trees[root_id]
        runs = (await self._client.send(ListRuns(root_run_id=root_id, limit=MOST_LISTED))).runs
        for run in runs:
            tree.put(run)
        self._read.add(root_id)
        self.changes.announce()
        if not tree.is_live and len(runs) < MOST_LISTED:
            return
        tree.was_watched = True
        async with aclosing(self._client.watch(f"runs/{root_id}")) as frames:
            # Nothing marks the end of a replay, or says that no more will come.
            with suppress(TimeoutError):
                while True:
                    async with asyncio.timeout(None if tree.is_live else _QUIET_SECONDS):
                        tree.read(await anext(frames))
                    self.changes.announce()

    async def _read_journals(self, tree: Tree, top: RunInfo) -> None:
        for script in list(filter(is_script, tree.family(top))):
            journal = tree.journals[script.id]
            reply = await self._client.send(GetRunJournal(run_id=script.id, after_seq=journal.last_seq))
            for row in reply.entries:
                journal.add(row)
