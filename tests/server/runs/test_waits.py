"""Trees in which a script waits."""

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import message, refusal
from tests.support.delegation import calling, converse, delegate, ended, run_where, session_of, start, tree_of
from tests.support.model_server import Gate, Reply, ToolCall
from tests.support.scripts import script


def running(body):
    return ToolCall("delegate", {"script": script(body)})


def asking(label):
    return running(f"return await ctx.waitForEvent({{signal: 'go'}}, {{label: '{label}'}})")


async def test_a_question_shows_on_every_session_above_it_until_the_last_is_answered(
    client, model, session_id
):
    converse(
        model,
        {
            "Go": [calling(delegate("Asker"), delegate("Sleeper")), "Done."],
            "Asker": [calling(asking("Pears?"), asking("Plums?")), "Asked."],
            "Sleeper": [calling(running("await ctx.sleep(ctx.hours(1))"))],
        },
    )
    root_id = await start(client, session_id, "Go")
    questions = [
        await run_where(client, root_id, lambda run, label=label: run.wait and run.wait.label == label)
        for label in ("Pears?", "Plums?")
    ]
    await run_where(client, root_id, lambda run: run.wait and run.wait.reason == "timer")
    root, asker, sleeper, *_ = await tree_of(client, root_id)

    async def shown():
        sessions = [await session_of(client, run.session_id) for run in (root, asker, sleeper)]
        return [each.waiting_on_person and each.waiting_on_person.to_wire() for each in sessions]

    for question in questions:
        waiting = {"runId": question.id, "reason": "event", "label": question.wait.label}
        assert await shown() == [waiting, waiting, None]
        await client.send(a.SignalRun(run_id=question.id, signal="go"))
    assert await shown() == [None] * 3
    await client.send(a.CancelRun(run_id=sleeper.id))
    assert (await ended(client, root_id)).status == "succeeded"


@pytest.mark.parametrize("ending", [a.StopSession, a.DeleteSession])
async def test_ending_a_session_reaches_a_scripts_children_and_starts_none_in_line(
    client, model, session_id, ending
):
    gates = [Gate() for _ in range(4)]
    fan_out = "await ctx.parallel([1, 2, 3, 4, 5, 6].map((n) => () => ctx.delegate({brief: `Leaf ${n}`})))"
    model.script(calling(running(fan_out)), *(Reply("Lost", gate=gate) for gate in gates))
    await client.send(a.UpdateSession(session_id=session_id, thoroughness="quick"))
    root_id = await start(client, session_id, "Go")
    for gate in gates:
        await gate.wait_async()
    _, workflow, *leaves = await tree_of(client, root_id)
    assert [run.status for run in leaves] == ["running"] * 4 + ["queued"] * 2
    await client.send(ending(session_id=session_id))

    assert {(await client.send(a.GetRun(run_id=run.id))).run.status for run in leaves} == {"canceled"}
    assert (await client.send(message(leaves[-1].session_id, "Carry on"))).assistant_event_id
    assert len(model.turns) == 6
    if ending is a.DeleteSession:
        assert (await refusal(client, a.GetRun(run_id=workflow.id))).status == 404
