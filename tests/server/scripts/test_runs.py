"""Scripts that a model delegates, through the real server."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import JournalAppended, PartialAppended
from tests.support.agents_server import log_of, message, refusal
from tests.support.model_server import Reply, ToolCall
from tests.support.processes import all_end
from tests.support.scripts import script, script_processes
from tests.support.website import Page

ORDER = """
ctx.log('starting')
const draft = {address: '~/memory/order.md', content: `${input.plums} plums`}
await ctx.step('Save draft', () => ctx.call('write', draft, {description: 'Save the order'}))
await ctx.sleep(20)
const answer = await ctx.waitForEvent({signal: 'approved'}, {label: 'Approve the order'})
return {answer, saved: (await ctx.call('read', {address: draft.address})).content}
"""


async def test_a_script_works_waits_for_a_person_and_answers_the_model(server, start, model):
    run = await start(ORDER, title="Order trees", input={"plums": 3})
    parked = await run.parked(reason="event")
    assert (parked.status, parked.title, parked.source_text) == ("waiting", "Order trees", script(ORDER))
    assert (parked.wait.label, parked.wait.answer_with) == ("Approve the order", "approved")
    assert [(step.label, step.status) for step in parked.plan.steps] == [("Save draft", "done")]
    await all_end(script_processes(server))

    async with run.watch() as watch:
        assert not await run.signal("denied")
        assert await run.signal("approved", {"by": "Friday"})
        assert not await run.signal("approved")
        answer = {"source": "signal", "signal": "approved", "payload": {"by": "Friday"}}
        assert await run.output() == {"answer": answer, "saved": "3 plums"}
        await watch.until(lambda frame: isinstance(frame, JournalAppended) and frame.seq == 11)

    journal = await run.journal()
    kinds = "log step call result step timer fired wait event call result"
    assert [entry["kind"] for entry in journal] == kinds.split()
    assert [entry["callSeq"] for entry in journal] == [1, 2, 3, 3, 4, 5, 5, 6, 6, 7, 7]
    assert (journal[0]["message"], journal[2]["description"]) == ("starting", "Save the order")
    assert [frame.entry for frame in watch.seen if isinstance(frame, JournalAppended)] == journal
    tail = await run.client.send(a.GetRunJournal(run_id=run.id, after_seq=9))
    assert [row.seq for row in tail.entries] == [10, 11]
    assert "3 plums" in model.turns[-1].messages[-1]["content"]


async def test_a_faulty_script_is_refused_before_it_starts(client, model, session_id):
    model.script(Reply(calls=[ToolCall("delegate", {"script": script("return Date.now()")})]))
    await client.send(message(session_id, "Run it."))
    [result] = [event for event in await log_of(client, session_id) if event.type == "tool_result"]
    assert "Line 2: `Date` is not available" in result.error
    [root] = (await client.send(a.ListRuns(session_id=session_id))).runs
    assert len((await client.send(a.ListRuns(root_run_id=root.id))).runs) == 1


async def test_a_failed_call_can_be_caught_and_otherwise_names_its_place(start):
    run = await start("""await ctx.plan({title: 'Reading', steps: ['Try', 'Insist', 'Report']})
    const tries = ['nothing', 'delegate', 'read'].map((tool) => () => ctx.call(tool))
    await ctx.log('info', 'tried', await ctx.step('Try', () => ctx.parallelSettled(tries)))
    await ctx.step('Insist', () => ctx.call('read', {address: '~/memory/none.md'}))""")
    assert (await run.ending())["status"] == "failed"
    tried = (await run.journals(kind="log"))["data"]
    assert [(each["reason"]["code"], each["reason"]["retryable"]) for each in tried] == [
        ("tool-error", False)
    ] * 3
    info, call = await run.info(), await run.journals(input={"address": "~/memory/none.md"})
    assert (info.error.code, info.error.tool, info.error.call_seq) == ("tool-error", "read", call["callSeq"])
    assert "workflow.js:5:" in info.error.stack
    assert [step.status for step in info.plan.steps] == ["done", "failed", "skipped"]


async def test_a_write_that_was_not_awaited_still_happens(start):
    await (await start("ctx.call('write', {address: '~/memory/a.md', content: 'kept'})")).output()
    run = await start("return (await ctx.call('read', {address: '~/memory/a.md'})).content")
    assert await run.output() == "kept"


async def test_a_script_runs_code_and_reads_a_large_file_whole(start):
    code = "open('/workspace/big.txt', 'w').write('plum ' * 1_000_000)"
    body = """await ctx.call('execute', {runtime: 'python', description: 'Fill a file', code: input.code})
    return (await ctx.call('read', {address: '~/memory/big.txt'})).content.length"""
    assert await (await start(body, input={"code": code})).output() == 5_000_000


async def test_a_script_has_only_the_tools_that_it_was_given(start):
    body = """return ctx.call('execute', {runtime: 'python', description: 'Nothing', code: 'pass'})
        .then(() => 'ran', (error) => error.code)"""
    assert await (await start(body, tools=["web_search"])).output() == "tool-error"


async def test_calls_run_together_and_a_signal_during_them_is_kept(start, site):
    pages = [Page(text, "text/plain", held=True) for text in ("Plums", "Pears")]
    body = """const reads = input.urls.map(async (address) => (await ctx.call('read', {address})).markdown)
    return Promise.all([...reads, ctx.waitForEvent().then((event) => event.payload)])"""
    run = await start(body, input={"urls": [site.add(page) for page in pages]})
    for page in pages:
        assert await asyncio.to_thread(page.requested.wait, 30)
    assert await run.signal("answer", "Figs")
    for page in pages:
        page.release.set()
    assert await run.output() == ["Plums", "Pears", "Figs"]


async def test_a_script_whose_process_is_ended_from_outside_carries_on(server, start):
    run = await start("await ctx.log('once'); await ctx.sleep(1500); return 'done'")
    await run.journals(kind="timer")
    for process in script_processes(server):
        process.terminate()
    assert await run.output() == "done"
    assert [entry["kind"] for entry in await run.journal()] == ["log", "timer", "fired"]


async def test_a_wait_times_out_while_parked_and_then_hears_nothing(start):
    run = await start("""const first = await ctx.waitForEvent({signal: 'a'}, {timeoutMs: 1300})
    return [first, await ctx.waitForEvent({signal: 'b'})]""")
    await run.parked(answer_with="b")
    assert not await run.signal("a")
    assert await run.signal("b")
    assert await run.output() == [None, {"source": "signal", "signal": "b"}]


async def test_a_signal_reaches_a_script_that_is_busy_with_another_branch(start):
    run = await start("""let heard
    ctx.waitForEvent().then((event) => { heard = event })
    while (!heard) await ctx.sleep(30)
    return heard.signal""")
    await run.journals(kind="fired")
    assert await run.signal("anything")
    assert await run.output() == "anything"


async def test_each_signal_answers_the_wait_that_is_shown(start):
    run = await start("""await Promise.race([ctx.waitForEvent({}, {label: 'Forgotten'}), ctx.sleep(5)])
    ctx.waitForEvent({eventType: 'Comment'})
    const ask = (label) => async () => (await ctx.waitForEvent({}, {label})).payload
    return ctx.parallel([ask('First'), ask('Second')])""")
    for label in ("First", "Second"):
        await run.parked(label=label, answer_with="answer")
        assert await run.signal("answer", label)
    assert await run.output() == ["First", "Second"]


async def test_a_sleep_of_a_minute_parks_and_can_be_canceled(server, start):
    run = await start("await ctx.step('Rest', () => ctx.sleep(ctx.minutes(1)))")
    parked = await run.parked(reason="timer")
    assert parked.wait.wake_at == (await run.journals(kind="timer"))["wakeAt"]
    await all_end(script_processes(server))
    assert not await run.signal("answer")
    assert (await run.client.send(a.CancelRun(run_id=run.id))).canceled
    assert (await run.ending())["status"] == "canceled"
    assert [step.status for step in (await run.info()).plan.steps] == ["skipped"]


async def test_stop_kills_the_process_and_progress_is_not_stored(server, start):
    run = await start("""for (;;) { ctx.progress({fraction: 2, label: 'Sorting'}); await ctx.sleep(50) }""")
    async with run.watch() as watch:
        frame = await watch.until(lambda frame: isinstance(frame, PartialAppended) and frame.patch.progress)
    assert (frame.run_id, frame.patch.progress.to_wire()) == (run.id, {"fraction": 1, "label": "Sorting"})
    [process] = script_processes(server)
    assert (await run.client.send(a.StopSession(session_id=run.session_id))).stopped
    await all_end([process])
    assert (await run.info()).status == "canceled"
    assert {entry["kind"] for entry in await run.journal()} <= {"timer", "fired"}


async def test_continue_as_new_answers_the_same_call_with_fresh_journals(start):
    body = "await ctx.log(input.n); return input.n < 2 ? ctx.continueAsNew({n: input.n + 1}) : 'done'"
    run = await start(body, input={"n": 0})
    assert await run.output() == "done"
    _, *chain = await run.tree()
    assert [each.continued_from_run_id for each in chain] == [None, chain[0].id, chain[1].id]
    assert {each.status for each in chain} == {"succeeded"}
    for number, each in enumerate(chain):
        [row] = (await run.client.send(a.GetRunJournal(run_id=each.id))).entries
        assert row.entry["message"] == str(number)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("await ctx.now(); for (;;);", "fuel-exhausted"),
        ("await ctx.now(); await new Promise(() => {})", "workflow-deadlock"),
        ("for (;;) await ctx.parallel(Array(100).fill(() => ctx.sleep(0)))", "journal-cap"),
        ("for (;;) await ctx.log('x'.repeat(3e6))", "journal-cap"),
    ],
)
async def test_a_runaway_fails_alone(start, client, session_id, body, code):
    run = await start(body)
    assert (await run.ending())["error"]["code"] == code
    assert (await client.send(message(session_id, "Still there?"))).assistant_event_id


async def test_the_server_answers_while_a_script_spins(start):
    run = await start("await ctx.now(); for (;;);")
    await run.journals(kind="now")
    assert {info.status for info in await asyncio.gather(*(run.info() for _ in range(10)))} == {"running"}
    await run.client.send(a.CancelRun(run_id=run.id))


async def test_a_large_entry_is_cut_on_the_socket_but_whole_for_the_script_and_on_request(start):
    run = await start("""await ctx.log('x'.repeat(1e6))
    return (await ctx.waitForEvent()).payload.length""")
    await run.parked(reason="event")
    assert len((await run.journals(kind="log"))["message"]) == 16_384
    assert len((await run.journal())[0]["message"]) == 1_000_000
    too_large = a.SignalRun(run_id=run.id, signal="answer", payload="y" * 300_000)
    assert "larger than 256 KiB" in (await refusal(run.client, too_large)).message
    assert await run.signal("answer", "y" * 200_000)
    assert await run.output() == 200_000


async def test_another_account_can_neither_read_nor_signal(server, start):
    run = await start("await ctx.waitForEvent()")
    await run.parked(reason="event")
    async with server.client() as stranger:
        for action in (a.GetRunJournal(run_id=run.id), a.SignalRun(run_id=run.id, signal="answer")):
            assert (await refusal(stranger, action)).status == 404
    await run.client.send(a.DeleteSession(session_id=run.session_id))
    assert (await refusal(run.client, a.GetRunJournal(run_id=run.id))).status == 404
