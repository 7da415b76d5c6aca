"""Scripting a model that talks in several sessions at once, and looking at the run trees that result."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.frames import RunChanged
from seed_agents.protocol.runs import FINAL_RUN_STATUSES
from tests.support.agents_server import log_of, message, watching
from tests.support.model_server import Reply, ToolCall


def opening_of(request):
    return next(each["content"] for each in request.messages if each["role"] == "user")


def converse(model, conversations):
    """Gives each session the replies listed under the start of its first message.

    The place in the list comes from the history, so a request that is made again gets the same reply.
    The last reply repeats.
    """

    def answer(request):
        steps = conversations[max(filter(opening_of(request).startswith, conversations), key=len)]
        return steps[min(sum(each["role"] == "assistant" for each in request.messages), len(steps) - 1)]

    model.default = answer


def requests_of(model, start):
    return [request for request in model.turns if opening_of(request).startswith(start)]


def offered_in(request):
    return {tool["function"]["name"]: tool["function"] for tool in request.body["tools"]}


def calling(*calls, text="", **options):
    return Reply(text, calls, **{"chunk": 10_000} | options)


def delegate(brief, **fields):
    return ToolCall("delegate", {"brief": brief, **fields})


def plan(**statuses):
    steps = [{"id": name, "label": name.title(), "status": status} for name, status in statuses.items()]
    return ToolCall("plan", {"title": "Orchard", "steps": steps})


def move(**changes):
    handoff = {
        "purpose": "Plan the orchard.",
        "currentRequest": "Pick trees.",
        "decisions": ["No <b>figs</b>"],
    }
    usual = {"reason": "refocus", "title": "Trees", "description": "Which to plant.", "handoff": handoff}
    return ToolCall("continue_session", usual | changes)


async def session_of(client, session_id):
    return (await client.send(a.GetSession(session_id=session_id, limit=1))).session


async def start(client, session_id, text):
    """Returns the id of the root run, once that has parked or ended."""
    try:
        await client.send(message(session_id, text))
    except Refusal as refusal:
        # A run can park, go on and fail before the request has seen it at rest.
        if refusal.status != 502:
            raise
    return (await client.send(a.ListRuns(session_id=session_id))).runs[0].id


async def run_where(client, root_id, wanted):
    """The first run of the tree that is, or comes to be, as `wanted`."""
    async with watching(client, f"runs/{root_id}") as watch:
        return (await watch.until(lambda frame: isinstance(frame, RunChanged) and wanted(frame.value))).value


async def ended(client, root_id, run_id=None):
    return await run_where(
        client, root_id, lambda run: run.id == (run_id or root_id) and run.status in FINAL_RUN_STATUSES
    )


async def tree_of(client, root_id):
    return (await client.send(a.ListRuns(root_run_id=root_id, limit=200))).runs


async def finish(client, session_id, text):
    """Sends a message, and returns the run tree once its root has ended."""
    root_id = await start(client, session_id, text)
    await ended(client, root_id)
    return await tree_of(client, root_id)


async def results_in(client, session_id):
    """In the order of their calls."""
    log = await log_of(client, session_id)
    results = [event for event in log if event.type == "tool_result"]
    order = [event.id for event in log if event.type == "tool_call"]
    assert sorted(order) == sorted(result.tool_call_id for result in results)
    return sorted(results, key=lambda result: order.index(result.tool_call_id))


async def notes_in(client, session_id):
    return [event.content for event in await log_of(client, session_id) if event.actor == "system"]
