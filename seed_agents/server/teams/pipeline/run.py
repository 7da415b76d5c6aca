"""A pipeline as a run. Each step is one transaction: note who has finished, then start the next, or end.

The run's `output` holds each started job's child id and, once that has ended, its result. So nothing is
started twice, whether the server crashes or someone deletes a stage's chat.
"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from sqlalchemy import Row

from seed_agents.protocol import commands as c
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import NO_TEAM
from seed_agents.server.runs import calls, children, endings, plans, prompt, queue, waits
from seed_agents.server.store import events, runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.teams import command_log
from seed_agents.server.teams.pipeline.briefs import LONGEST_PART
from seed_agents.server.teams.pipeline.flow import Flow, Job, Order
from seed_agents.server.teams.pipeline.report import report
from seed_agents.server.teams.pipeline.results import Result, result_of
from seed_agents.server.teams.roster import Roster
from seed_agents.server.teams.stages import STAGES
from seed_agents.server.tools.context import ToolError

if TYPE_CHECKING:
    from seed_agents.server.server import Server

KIND = "pipeline"
USUAL_TASKS, MOST_TASKS = 8, 32


def order(roster: Roster, typed: c.Typed, attachments: list[JsonMap]) -> JsonMap:
    """The columns of a new run."""
    team = roster.team(typed.names[0]) if typed.names else roster.active
    if team is None:
        raise Refusal('No team is in use. Choose one with /team use, or name one: /team <name> "<task>".')
    owners: dict[str, str | None] = {"plan": None} | {it.stage: it.name for it in team.members if it.stage}
    if "implement" not in owners:
        raise Refusal(
            f"The team “{team.name}” cannot take a task: it needs executor as a member, to implement it."
        )
    off = {stage for stage in ("test", "review") if roster.setting("team", "pipeline", stage) is False}
    most = roster.setting("team", "pipeline", "maxTasks")
    if most is not None and not (type(most) is int and 1 <= most <= MOST_TASKS):
        raise Refusal(f"In settings.json, team.pipeline.maxTasks must be a number from 1 to {MOST_TASKS}.")
    task = prompt.user_text({"content": typed.text, "attachments": attachments})
    if len(task) > LONGEST_PART:
        raise Refusal(f"A task can have {LONGEST_PART:,} characters. Attach the rest as a file.")
    staged = [(stage, owners[stage]) for stage in STAGES if stage in owners and stage not in off]
    # A list, because a stored map does not keep its order.
    return {"kind": KIND, "input": [task, team.name, staged, most or USUAL_TASKS]}


async def take_step(server: "Server", run: Row) -> None:
    await server.db.write(_advance, run.id)


def _advance(tx: Transaction, run_id: str) -> None:
    run = queue.executing(tx, run_id)
    task, team, staged, most_tasks = run.input
    jobs: JsonMap = dict(run.output or {})
    for job_id, child_id in jobs.items():
        if isinstance(child_id, str) and not (
            (child := runs.find(tx, child_id)) and child.status in runs.LIVE
        ):
            jobs[job_id] = asdict(result_of(tx, child))
    while True:
        results = {job_id: Result(**each) for job_id, each in jobs.items() if isinstance(each, dict)}
        flow = Flow(Order(task, team, dict(staged), most_tasks), results)
        if not (new := [job for job in flow.due if job.id not in jobs]):
            break
        jobs |= {job.id: _start(tx, run, flow, job) for job in new}
    run = plans.set_plan(tx, run, {"title": f"{team}: {run.title}", "steps": flow.steps()})
    if flow.due:
        runs.change_to(tx, run.id, output=jobs)
        waits.park(tx, run, {"reason": "children", "pendingChildren": len(flow.due)})
    else:
        _end(tx, run, flow)


def _start(tx: Transaction, run: Row, flow: Flow, job: Job) -> str | JsonMap:
    """The child's id, or the result of a job that was refused."""
    step = next(step for step in flow.steps() if step["id"] == job.step)
    spec = present(agentId=job.owner, brief=job.brief, title=job.title)
    try:
        # The owners were taken from the team at the start, so no team bounds them now.
        return children.spawn_model(tx, run, spec, step, team=NO_TEAM).id
    except (ToolError, Refusal) as refusal:
        return asdict(Result(problem=str(refusal)))


def _end(tx: Transaction, run: Row, flow: Flow) -> None:
    text = report(flow)
    event_id = calls.record(tx, run, command_log.answer(text))
    # The person may well ask the chat's model about it next.
    told = f"Earlier, I had a team work on this task, and got the report below: {flow.order.task}"
    aside = {"type": "message", "role": "user", "content": told, "contextLines": [text]}
    events.append_aside(tx, run.session_id, run.turn, aside)
    if unfinished := flow.unfinished():
        message = f"Unfinished: {', '.join(entry.job.title for entry in unfinished)}."
        endings.fail(tx, run, {"code": "pipeline-unfinished", "message": message}, output=None)
    else:
        endings.succeed(tx, run, {"text": text}, reply_event_id=event_id)
