"""One root run and everything below it, as far as it is known."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from seed_agents.protocol.frames import Frame, JournalAppended, PartialAppended, Progress, RunChanged
from seed_agents.protocol.runs import FINAL_RUN_STATUSES, RunInfo
from seed_agents.state.runs.journal import Journal


def is_live(run: RunInfo) -> bool:
    return run.status not in FINAL_RUN_STATUSES


def is_script(run: RunInfo) -> bool:
    return run.kind == "workflow"


class Tree:
    def __init__(self, runs: Iterable[RunInfo] = ()) -> None:
        self.runs: dict[str, RunInfo] = {}
        self.journals = defaultdict[str, Journal](Journal)
        self.progress: dict[str, Progress] = {}
        self.last_parked: dict[str, RunInfo] = {}
        """Each run as it was when it last waited."""
        self.version = 0
        """It goes up with each piece of news."""
        self.was_watched = False
        self.problem = ""
        """Why some of it could not be read."""
        self._live_ids: set[str] = set()
        self._child_ids = defaultdict[str | None, list[str]](list)
        for run in runs:
            self.put(run)

    @property
    def is_live(self) -> bool:
        return bool(self._live_ids)

    def put(self, run: RunInfo) -> None:
        """A reply and a subscription can overtake each other, so an older state is ignored."""
        known = self.runs.get(run.id)
        if known is None:
            self._child_ids[run.parent_run_id].append(run.id)
        elif run.updated_at < known.updated_at or (is_live(run) and not is_live(known)):
            return
        self.version += run != known
        self.runs[run.id] = run
        (self._live_ids.add if is_live(run) else self._live_ids.discard)(run.id)
        if run.wait:
            self.last_parked[run.id] = run

    def read(self, frame: Frame) -> None:
        self.version += 1
        match frame:
            case RunChanged(value=run):
                self.put(run)
            case JournalAppended():
                self.journals[frame.run_id].add(frame)
            case PartialAppended(run_id=str(run_id)) if frame.patch.progress:
                self.progress[run_id] = frame.patch.progress

    def children(self, run: RunInfo) -> list[RunInfo]:
        return sorted(
            (self.runs[each] for each in self._child_ids[run.id]), key=lambda child: child.created_at
        )

    def current_children(self, run: RunInfo) -> list[RunInfo]:
        """A script that started itself anew counts once, as its latest run."""
        children = self.children(run)
        replaced = {child.continued_from_run_id for child in children}
        return [child for child in children if child.id not in replaced]

    def family(self, run: RunInfo) -> Iterator[RunInfo]:
        """The run and its descendants, parents first."""
        yield run
        for child in self.children(run):
            yield from self.family(child)

    def highest_live(self, run: RunInfo) -> Iterator[RunInfo]:
        """The run itself, or once it has ended, the detached work that it left going."""
        if is_live(run):
            yield run
            return
        for child in self.children(run):
            yield from self.highest_live(child)
