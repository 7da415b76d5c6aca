"""The order of the stages. It touches no store: given the results so far, it says what is to be done."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from seed_agents.protocol.model import JsonMap
from seed_agents.server.teams.generation import first_object
from seed_agents.server.teams.pipeline import briefs
from seed_agents.server.teams.pipeline.results import VERDICTS, Result, handoff, verdict_of
from seed_agents.server.teams.pipeline.tasks import waves
from seed_agents.server.text import headline

NO_PLAN = "Its reply was not a plan in JSON."
_LABELS = {"second-review": "Review again"}
_STAGE_OF = {"fix": "implement", "second-review": "review"}


@dataclass(frozen=True)
class Order:
    """What was asked for. It is fixed at the start, so later changes to the team do not disturb it."""

    task: str
    team: str
    owners: dict[str, str | None]
    """By stage, in order. None is the chat's own agent."""
    most_tasks: int


@dataclass(frozen=True)
class Job:
    id: str
    step: str
    title: str
    owner: str | None
    brief: str


@dataclass(frozen=True)
class Entry:
    """A job that is over."""

    job: Job
    result: Result
    verdict: str = ""
    ok: bool = True


class _NotYet(Exception):
    pass


class Flow:
    def __init__(self, order: Order, results: Mapping[str, Result]) -> None:
        self.order = order
        self.due: list[Job] = []
        """Empty once the pipeline is over."""
        self.entries: list[Entry] = []
        self._results = results
        with suppress(_NotYet):
            self._go()

    def steps(self) -> list[JsonMap]:
        """For the run's plan."""
        statuses = dict.fromkeys(self.order.owners, "pending" if self.due else "skipped")
        for entry in self.entries:
            failed = not entry.ok or statuses.get(entry.job.step) == "failed"
            statuses[entry.job.step] = "failed" if failed else "done"
        statuses |= {job.step: "running" for job in self.due}
        return [
            {"id": step, "label": self._label(step), "status": status} for step, status in statuses.items()
        ]

    def unfinished(self) -> list[Entry]:
        """A review that was done again has been answered."""
        answered = any(entry.job.step == "second-review" for entry in self.entries)
        return [
            entry for entry in self.entries if not entry.ok and not (answered and entry.job.step == "review")
        ]

    def _go(self) -> None:
        owners, task = self.order.owners, self.order.task
        if "explore" in owners:
            self._do(self._job("explore", briefs.EXPLORE))
        if (planned := self._plan()) is None:
            return
        for wave in waves(planned, self.order.most_tasks) or waves([{"title": task}], 1):
            self._do(*(self._job("implement", briefs.implement(it), min(it.places), it.title) for it in wave))
        for stage in filter(owners.__contains__, VERDICTS):
            self._do(self._job(stage, briefs.check(stage)))
        if (review := self.entries[-1]).verdict == VERDICTS["review"][2]:
            self._do(self._job("fix", briefs.fix(review.result.text)))
            self._do(self._job("second-review", briefs.check("review")))

    def _plan(self) -> list | None:
        self._do(job := self._job("plan", briefs.plan(self.order.most_tasks)))
        result = self.entries.pop().result
        planned = (first_object(result.text) or {}).get("tasks")
        if not isinstance(planned, list):
            self.entries.append(Entry(job, Result(problem=result.problem or NO_PLAN), ok=False))
            return None
        titles = [f"- {task.title}" for wave in waves(planned, self.order.most_tasks) for task in wave]
        self.entries.append(Entry(job, Result("\n".join(titles) or "The task is done in one part.")))
        return planned

    def _do(self, *jobs: Job) -> None:
        self.due = [job for job in jobs if job.id not in self._results]
        if self.due:
            raise _NotYet
        for job in jobs:
            result, stage = self._results[job.id], _STAGE_OF.get(job.step, job.step)
            verdict = verdict_of(stage, result) if stage in VERDICTS and not result.problem else ""
            ok = verdict == VERDICTS[stage][1] if verdict else not result.problem
            self.entries.append(Entry(job, result, verdict, ok))

    def _job(self, step: str, what: str, place: int = 0, title: str = "") -> Job:
        handoffs = [f"{it.job.title} ({outcome_of(it)}):\n{handoff(it.result)}" for it in self.entries]
        made = [it.result.changes for it in self.entries if it.job.step in ("implement", "fix")]
        changes = None if step in ("explore", "plan", "implement") else list(filter(None, made))
        brief = briefs.whole(what, self.order.task, handoffs, changes)
        return Job(f"{step}-{place}", step, headline(title) or self._label(step), self._owner(step), brief)

    def _owner(self, step: str) -> str | None:
        return self.order.owners[_STAGE_OF.get(step, step)]

    def _label(self, step: str) -> str:
        return " · ".join(filter(None, (_LABELS.get(step, step.title()), self._owner(step))))


def outcome_of(entry: Entry) -> str:
    return entry.verdict or ("done" if entry.ok else "failed")
