"""Stopping and deleting leave no work going, and a chat that can go on."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import log_of, message, refusal
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    finish,
    requests_of,
    results_in,
    run_where,
    session_of,
    start,
    tree_of,
)
from tests.support.model_server import Gate, Reply, ToolCall


@pytest.fixture
async def tree(client, model, session_id):
    """A parked root, its parked child, and a grandchild in the middle of a reply."""
    gate = Gate(after="Half")
    converse(
        model,
        {
            "Go": [calling(delegate("Middle")), "Root done."],
            "Middle": [calling(delegate("Leaf")), "Middle done."],
            "Leaf": [Reply("Half lost", gate=gate), "Leaf done."],
        },
    )
    root_id = await start(client, session_id, "Go")
    await gate.wait_async()
    await run_where(client, root_id, lambda run: run.depth == 1 and run.status == "waiting")
    return await tree_of(client, root_id)


async def leaf_is_abandoned(model):
    return await asyncio.to_thread(requests_of(model, "Leaf")[0].abandoned.wait, 30)


@pytest.mark.parametrize("by_run", [False, True])
async def test_stop_cascades_through_parked_runs(client, model, session_id, tree, by_run):
    action = a.CancelRun(run_id=tree[0].id) if by_run else a.StopSession(session_id=session_id)
    assert True in dict(await client.send(action)).values()
    assert await leaf_is_abandoned(model)

    assert [(run.status, run.wait) for run in await tree_of(client, tree[0].id)] == [("canceled", None)] * 3
    assert len(model.turns) == 3
    for run in tree[:2]:
        [result] = await results_in(client, run.session_id)
        assert result.meta.interrupted
    for run in tree:
        assert (await session_of(client, run.session_id)).status == "idle"
        assert (await client.send(message(run.session_id, "Carry on"))).assistant_event_id
    assert False in dict(await client.send(action)).values()


@pytest.mark.parametrize("how", ["cancel", "stop", "delete"])
async def test_a_parent_goes_on_without_a_child_that_was_ended(client, model, session_id, tree, how):
    root, middle, _ = tree
    actions = {
        "cancel": a.CancelRun(run_id=middle.id),
        "stop": a.StopSession(session_id=middle.session_id),
        "delete": a.DeleteSession(session_id=middle.session_id),
    }
    await client.send(actions[how])

    assert (await ended(client, root.id)).status == "succeeded"
    assert await leaf_is_abandoned(model)
    [result] = await results_in(client, session_id)
    assert result.output == {"status": "canceled", "runId": middle.id, "sessionId": middle.session_id}
    assert (await session_of(client, session_id)).child_session_count == (None if how == "delete" else 1)


async def test_the_children_of_a_deleted_session_stop_and_stand_alone(client, model, session_id, tree):
    root, middle, leaf = tree
    await client.send(a.DeleteSession(session_id=session_id))

    assert await leaf_is_abandoned(model)
    assert (await refusal(client, a.GetRun(run_id=root.id))).status == 404
    listed = await client.send(a.ListSessions(include_children=False))
    assert [session.id for session in listed.sessions] == [middle.session_id]
    assert [(run.id, run.depth, run.status) for run in await tree_of(client, middle.id)] == [
        (middle.id, 0, "canceled"),
        (leaf.id, 1, "canceled"),
    ]
    await client.send(message(middle.session_id, "Carry on"))
    assert (await log_of(client, middle.session_id))[-1].content == "Middle done."
    await client.send(a.DeleteSession(session_id=middle.session_id))


async def test_deleting_an_agent_stops_its_trees(client, model, agent_id, tree):
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert await leaf_is_abandoned(model)
    assert (await refusal(client, a.GetRun(run_id=tree[2].id))).status == 404
    assert len(model.turns) == 3


async def test_stop_reaches_a_detached_child_of_a_finished_turn(client, model, session_id):
    gate = Gate()
    detach = ToolCall("delegate", {"brief": "Leaf", "await": False})
    converse(model, {"Go": [calling(detach), "Started."], "Leaf": [Reply("Lost", gate=gate)]})
    root, _ = await finish(client, session_id, "Go")
    await gate.wait_async()

    assert (await client.send(a.StopSession(session_id=session_id))).stopped
    assert await leaf_is_abandoned(model)
    assert [run.status for run in await tree_of(client, root.id)] == ["succeeded", "canceled"]
