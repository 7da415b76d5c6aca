"""What each stage is told."""

from collections.abc import Sequence

from seed_agents.server.runs.prompt import quoted
from seed_agents.server.teams.pipeline.results import CHANGES_CHARACTERS, HANDOFF_LINES, VERDICTS, cut, joined
from seed_agents.server.teams.pipeline.tasks import Task

LONGEST_PART = 16_000
_HAND_OFF = f"Your reply goes to the next stage: keep it to {HANDOFF_LINES} lines."

EXPLORE = (
    "Explore for a team that is about to plan the task below. Find the files and facts that it depends on, "
    f"and what may get in the way. Change nothing. {_HAND_OFF}"
)

_CHECKS = {
    "test": "Test a team's work on the task below. Run what can be run, and try the edge cases.",
    "verify": "Verify that a team's work meets each part of the task below. Change nothing.",
    "review": "Review a team's work on the task below, for mistakes and gaps. Change nothing.",
}


def plan(most_tasks: int) -> str:
    return (
        f"Plan the task below as 1 to {most_tasks} parts, each for an agent that sees no other part. Do not "
        "carry any of it out. Reply with this JSON and nothing else:\n"
        '{"tasks": [{"id": "a", "title": "A few words", "brief": "What to do, and when it is done", '
        '"files": ["each file that it writes"], "dependsOn": ["ids of earlier parts"]}]}\n'
        "Parts with different files run at the same time. Testing and review come later, so leave them out."
    )


def implement(task: Task) -> str:
    bounds = (
        f"Others may be working beside you, so write only: {cut(', '.join(task.files), 8000)}. "
        if not task.alone
        else ""
    )
    return (
        f"Implement your part of the team's task below.\n{quoted('part', cut(task.brief, LONGEST_PART))}\n"
        f"{bounds}Say what you changed and what is left. {_HAND_OFF}"
    )


def check(stage: str) -> str:
    word, good, bad = VERDICTS[stage]
    return (
        f"{_CHECKS[stage]} Use your tools to see for yourself: {good} does not count without a tool call. "
        f"{_HAND_OFF} End with a line that is either `{word}: {good}` or `{word}: {bad}`."
    )


def fix(review: str) -> str:
    return (
        f"Fix what this review found in the work on the task below.\n{quoted('review', cut(review, 8000))}\n"
        f"There is no second chance to fix it. Say what you changed. {_HAND_OFF}"
    )


def whole(job: str, task: str, handoffs: Sequence[str], changes: Sequence[str] | None) -> str:
    """The limits on its parts add up to less than a brief can hold."""
    parts = [job, quoted("task", task)]
    if handoffs:
        parts.append("From the stages so far:\n" + quoted("handoffs", joined(handoffs, LONGEST_PART)))
    if changes:
        shown = quoted("changes", joined(changes, CHANGES_CHARACTERS))
        parts.append(f"What the implementers' tool calls changed, oldest first:\n{shown}")
    elif changes is not None:
        parts.append("The implementers' tool calls changed nothing.")
    return "\n\n".join(parts)
