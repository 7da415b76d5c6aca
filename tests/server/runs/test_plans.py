"""Checklists, and what a run owes on them."""

from seed_agents.protocol import actions as a
from tests.support.agents_server import log_of, message
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    finish,
    notes_in,
    plan,
    run_where,
    session_of,
    start,
    tree_of,
)
from tests.support.model_server import Gate, HttpError, Reply, ToolCall


def statuses(of):
    return {step.id: (step.status, step.resolved_by) for step in of.plan.steps}


async def test_a_plan_is_in_the_models_history_and_not_in_the_log(client, model, session_id):
    model.script(calling(plan(dig="running")), calling(plan(dig="done")), "Dug.", "Welcome.")
    [run] = await finish(client, session_id, "Dig")

    assert [event.content for event in await log_of(client, session_id)] == ["Dig", "Dug."]
    assert (await session_of(client, session_id)).plan == run.plan
    assert (run.plan.title, run.plan.owner_run_id, run.usage.total) == ("Orchard", run.id, 57)
    assert run.created_at <= run.plan.settled_at <= run.finished_at

    await client.send(message(session_id, "Thanks"))
    roles = [each["role"] for each in model.turns[-1].messages]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "tool", "assistant", "user"]
    assert (await session_of(client, session_id)).plan is None
    assert (await client.send(a.GetRun(run_id=run.id))).run.plan == run.plan


async def test_a_step_closes_when_all_its_children_have_succeeded(client, model, session_id):
    gate = Gate()
    ask = calling(plan(ask="running", decide="pending"), delegate("Quick"), delegate("Slow"))
    converse(
        model,
        {
            "Go": [ask, calling(plan(ask="done", decide="done")), "Plum."],
            "Quick": ["Clay."],
            "Slow": [Reply("Loam.", gate=gate)],
        },
    )
    root_id = await start(client, session_id, "Go")
    half = await run_where(client, root_id, lambda run: run.wait and run.wait.pending_children == 1)
    assert (statuses(half)["ask"], half.plan.settled_at) == (("running", None), None)
    gate.release()
    await ended(client, root_id)

    root, *children = await tree_of(client, root_id)
    assert [(run.plan_step_id, run.step_label) for run in children] == [("ask", "Ask")] * 2
    assert statuses(root) == {"ask": ("done", "runtime"), "decide": ("done", None)}
    assert await notes_in(client, session_id) == []


async def test_children_find_their_steps_and_a_failure_leaves_one_open(client, model, session_id):
    steps = plan(pears="running", plums="running", figs="pending")
    children = delegate("Good", title="pears"), delegate("Bad", step="plums"), delegate("Good", step="figs")
    converse(
        model,
        {
            "Go": [calling(steps, *children, delegate("Good")), "Done."],
            "Good": ["Yes."],
            "Bad": [HttpError(400)],
        },
    )
    root, *children = await finish(client, session_id, "Go")

    assert [run.plan_step_id for run in children] == ["pears", "plums", "figs", None]
    assert statuses(root) == {
        "pears": ("done", "runtime"),
        "plums": ("running", None),
        "figs": ("done", "runtime"),
    }
    *reminders, notice = await notes_in(client, session_id)
    assert ["“Plums”" in each for each in reminders] == [True] * 3
    assert "unfinished" in notice
    assert root.status == "succeeded"
    assert [each.to_wire() for each in root.unmet_obligations] == [{"kind": "plan", "steps": ["Plums"]}]

    [later] = await finish(client, session_id, "Hello")
    assert (later.unmet_obligations, len(await notes_in(client, session_id))) == (None, 4)


async def test_a_childs_answer_survives_a_reminder(client, model, session_id):
    child = [calling(plan(look="running")), "Clay.", calling(plan(look="done")), "Plan updated."]
    converse(model, {"Go": [calling(delegate("Soil?")), "Done."], "Soil?": child})
    await finish(client, session_id, "Go")
    assert (await log_of(client, session_id))[-2].output["output"] == {"text": "Clay.\n\nPlan updated."}


async def test_a_detached_child_closes_its_step_after_the_turn(client, model, session_id):
    gate = Gate()
    detach = ToolCall("delegate", {"brief": "Weed", "await": False})
    converse(
        model, {"Go": [calling(plan(weed="running"), detach), "Started."], "Weed": [Reply("Ok", gate=gate)]}
    )
    root, _ = await finish(client, session_id, "Go")
    gate.release()
    root = await run_where(client, root.id, lambda run: run.plan and run.plan.settled_at)
    assert (await session_of(client, session_id)).plan == root.plan
    assert await notes_in(client, session_id) == []


async def test_a_retry_takes_over_the_plan(client, model, session_id):
    model.script(calling(plan(dig="running"), delegate("Bad")), HttpError(400), HttpError(400))
    await finish(client, session_id, "Go")
    model.script(calling(delegate("Good")), "Dug.", "Done.")
    await client.send(a.RetrySession(session_id=session_id))
    retried = await ended(client, (await session_of(client, session_id)).latest_run_id)
    assert (statuses(retried), retried.plan.owner_run_id) == ({"dig": ("done", "runtime")}, retried.id)


async def test_a_broken_plan_gets_an_error_and_changes_nothing(client, model, session_id):
    step = {"id": "a", "label": "Dig", "status": "done"}
    mistakes = {
        "'steps' is a required": {},
        "same id": {"steps": [step, step]},
        "not blank": {"steps": [step | {"label": " "}]},
        "is not one of": {"steps": [step | {"status": "soon"}]},
        "too long": {"steps": [step | {"id": str(number)} for number in range(101)]},
        "resolvedBy": {"steps": [step | {"resolvedBy": "runtime"}]},
    }
    model.script(calling(*(ToolCall("plan", each) for each in mistakes.values())), "Sorry.")
    [run] = await finish(client, session_id, "Go")

    for expected, answer in zip(mistakes, model.turns[-1].messages[3:], strict=True):
        assert expected in answer["content"]
    assert run.plan is None
