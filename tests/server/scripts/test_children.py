"""Scripts that start subagents."""

from seed_agents.protocol import actions as a
from tests.support.model_server import Gate, HttpError, Reply, ToolCall
from tests.support.processes import all_end
from tests.support.scripts import by_brief, script_processes


async def test_fifty_children_answer_in_order(start, model):
    model.default = by_brief(**{f"tree {n}.": f"Tree {n}" for n in range(50)})
    run = await start("""const work = (n) => async () => (await ctx.delegate({brief: `Cut tree ${n}.`})).text
    return ctx.parallel([...Array(50).keys()].map(work))""")
    assert await run.output() == [f"Tree {n}" for n in range(50)]
    assert len(model.turns) == 52
    assert (await run.info()).usage.children.runs == 50


async def test_children_join_their_own_step_among_parallel_ones(start):
    run = await start("""await ctx.plan(['Plums', 'Pears'])
    const work = (name, ms) => () => ctx.step(name, async () => {
      await ctx.sleep(ms)
      await ctx.step(`Inside ${name}`, () => ctx.now())
      await ctx.agent({title: name, brief: 'Count.'})
    })
    await ctx.parallel([work('Plums', 1), work('Pears', 30)])
    await ctx.delegate({title: 'Outside', brief: 'Add.'})""")
    await run.output()
    _, info, *children = await run.tree()
    assert {child.title: (child.plan_step_id, child.step_label) for child in children} == {
        "Plums": ("plan-1", "Plums"),
        "Pears": ("plan-2", "Pears"),
        "Outside": (None, None),
    }
    assert [step.status for step in info.plan.steps] == ["done"] * 4


async def test_typed_failed_and_refused_children(start, model):
    typed = Reply(calls=[ToolCall("return_result", {"count": 3})])
    model.default = by_brief(Count=typed, Break=HttpError(400, "No such thing."))
    run = await start("""const output = {type: 'object', properties: {count: {type: 'integer'}}}
    const specs = [{brief: 'Count.', output}, {brief: 'Break.'}, {title: 'No brief'}, {script: 'x'}]
    const ends = await ctx.parallelSettled(specs.map((spec) => () => ctx.delegate(spec)))
    return ends.map((end) => end.value ?? end.reason.code)""")
    assert await run.output() == [{"count": 3}, "provider-error", "tool-error", "tool-error"]


async def test_a_slow_child_parks_the_script_and_canceling_it_throws(server, start, model):
    model.default = by_brief(Slow=Reply("Later", gate=Gate()))
    run = await start("return ctx.delegate({brief: 'Slow.'}).catch((error) => error.code)")
    await run.parked(reason="children", pending_children=1)
    await all_end(script_processes(server))
    await run.client.send(a.CancelRun(run_id=(await run.journals(kind="call"))["childRunId"]))
    assert await run.output() == "canceled"


async def test_deleting_a_childs_chat_throws_too(start, model):
    model.default = by_brief(Slow=Reply("Later", gate=Gate()))
    run = await start("return ctx.delegate({brief: 'Slow.'}).catch((error) => error.code)")
    await run.parked(reason="children")
    await run.client.send(a.DeleteSession(session_id=(await run.tree())[-1].session_id))
    assert await run.output() == "canceled"


async def test_a_child_ends_a_race_with_a_question_and_the_slower_child_is_canceled(start, model):
    gate = Gate()
    model.default = by_brief(Quick=Reply("First", gate=gate), Slow=Reply("Later", gate=Gate()))
    run = await start("""const children = ['Quick.', 'Slow.'].map((brief) => ctx.delegate({brief}))
    return Promise.race([ctx.waitForEvent(), ...children])""")
    await run.parked(reason="event", pending_children=2)
    gate.release()
    assert await run.output() == {"text": "First"}
    assert {each.title: each.status for each in (await run.tree())[2:]} == {
        "Quick.": "succeeded",
        "Slow.": "canceled",
    }
    assert not await run.signal("answer")
