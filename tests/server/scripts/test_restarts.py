"""Scripts that outlive the server's process."""

import asyncio

import pytest

from tests.support.agents_server import AgentsServer, create_session
from tests.support.model_server import Gate, Reply
from tests.support.processes import all_end, appears
from tests.support.running_code import memory_of
from tests.support.scripts import ScriptRun, by_brief, script_processes
from tests.support.website import Page

# A write that was repeated would show as a second call in the journal, or as a newer file.
AROUND = """
const note = {address: `~/memory/${ctx.runId}.md`, content: String(await ctx.now())}
await ctx.call('write', note)
const before = await ctx.call('read', {address: note.address})
const heard = await ctx.step('Wait', () => WAIT)
const after = await ctx.call('read', {address: note.address})
return {heard, untouched: after.updatedAt - before.updatedAt === 0 && after.content === note.content}
"""
WAITS = {
    "event": "ctx.waitForEvent({signal: 'go'}).then((event) => event.payload)",
    "timeout": "ctx.waitForEvent({signal: 'never'}, {timeoutMs: 4000})",
    "short timer": "ctx.sleep(4000)",
    "long timer": "Promise.race([ctx.sleep(ctx.hours(1)), ctx.sleep(ctx.hours(2))])",
    "children": "Promise.all(['Quick.', 'Slow.'].map(async (brief) => (await ctx.delegate({brief})).text))",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, site):
    folder = tmp_path_factory.mktemp("script-restarts")
    with AgentsServer(folder, max_tool_rounds=12, **site.server_settings) as running:
        yield running
    assert "Traceback" not in running.command.stderr, running.command.stderr


@pytest.mark.parametrize("ending", ["kill", "stop"])
async def test_every_kind_of_wait_survives(server, client, model, agent_id, ending):
    gate = Gate()
    model.default = by_brief(Quick="Soon", Slow=Reply("Later", gate=gate))
    runs = {}
    for name, wait in reversed(WAITS.items()):
        run = ScriptRun(client, await create_session(client, agent_id))
        runs[name] = await run.start(model, AROUND.replace("WAIT", wait))
        if name == "children":
            await run.parked(reason="children", pending_children=1)
    await runs["event"].parked(reason="event")
    await runs["timeout"].journals(kind="wait")
    await runs["short timer"].journals(kind="timer")
    asleep = await runs["long timer"].parked(reason="timer")
    before = {name: await run.journal() for name, run in runs.items()}

    processes = script_processes(server)
    await asyncio.to_thread(getattr(server, ending))
    await all_end(processes)
    assert "Traceback" not in server.command.stderr, server.command.stderr
    gate.release()
    await asyncio.to_thread(server.start)

    assert await runs["event"].signal("go", "yes")
    for name, heard in {
        "event": "yes",
        "timeout": None,
        "short timer": None,
        "children": ["Soon", "Later"],
    }.items():
        assert await runs[name].output() == {"heard": heard, "untouched": True}
        journal = await runs[name].journal()
        assert journal[: len(before[name])] == before[name]
        assert [entry["tool"] for entry in journal if "tool" in entry] == ["write", "read", "read"]
        assert sum(entry["kind"] in ("timer", "wait") for entry in journal) == (name != "children")
    assert len(await runs["children"].tree()) == 4
    assert sum(request.messages[-1]["content"].count("Quick.") for request in model.turns) == 1
    assert (await runs["long timer"].info()).wait == asleep.wait
    assert asleep.wait.wake_at == min(entry["wakeAt"] for entry in before["long timer"] if "wakeAt" in entry)


async def test_only_a_call_that_was_cut_off_and_is_safe_to_repeat_runs_again(server, start, site):
    quick, slow = Page("Quick", "text/plain"), Page("Slow", "text/plain", held=True)
    body = """
    const shell = (code) => ctx.call('execute', {runtime: 'shell', code, description: 'Try it out'})
    const pages = input.urls.map(async (address) => (await ctx.call('read', {address})).markdown)
    const cut = shell('echo ran >> runs.txt; sleep 600').catch(({code, retryable}) => [code, retryable])
    return [...await Promise.all([...pages, cut]), (await shell('cat runs.txt')).stdout]"""
    run = await start(body, input={"urls": [site.add(quick), site.add(slow)]})
    await run.journals(kind="result")
    await appears(memory_of(server, (await run.info()).agent_id) / "runs.txt", written=True)
    assert await asyncio.to_thread(slow.requested.wait, 30)
    server.kill()
    quick.requested.clear()
    slow.release.set()
    await asyncio.to_thread(server.start)
    assert await run.output() == ["Quick", "Slow", ["interrupted", True], "ran\n"]
    assert not quick.requested.is_set()
    assert [entry["kind"] for entry in await run.journal()] == ["call"] * 3 + ["result"] * 3 + [
        "call",
        "result",
    ]


async def test_starting_over_for_ever_pauses_for_a_person(start):
    run = await start("return input.n < 14 ? ctx.continueAsNew({n: input.n + 1}) : 'done'", input={"n": 0})
    run.id = (await run.parked(reason="budget-pause")).id
    assert await run.signal("resume")
    assert await run.output() == "done"
