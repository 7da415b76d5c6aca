"""Run trees whose server is killed."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import AgentsServer, create_session, log_of, message, watching
from tests.support.approving import answer, ask_first, asking
from tests.support.delegation import (
    calling,
    converse,
    delegate,
    ended,
    move,
    plan,
    requests_of,
    results_in,
    run_where,
    session_of,
    start,
    tree_of,
)
from tests.support.model_server import Gate, Reply, ToolCall
from tests.support.processes import appears
from tests.support.scripts import ScriptRun
from tests.support.tool_calls import call, read
from tests.support.website import Page


@pytest.fixture(scope="module")
def server(tmp_path_factory, site):
    with AgentsServer(tmp_path_factory.mktemp("trees"), **site.server_settings) as running:
        yield running


async def restart(server, meanwhile=lambda: None):
    server.kill()
    assert "Traceback" not in server.command.stderr, server.command.stderr
    meanwhile()
    await asyncio.to_thread(server.start)


async def test_trees_caught_at_every_stage_finish_with_each_effect_once(server, client, model, agent_id):
    """Staggered chats put some tree at each point of its life when a kill comes."""
    typed = delegate("Typed", output={"type": "object"})
    converse(
        model,
        {
            "Go": [calling(plan(ask="running"), delegate("Middle"), typed), calling(move())],
            "Middle": [calling(read("~/self"), delegate("Leaf")), "Middle done."],
            "Leaf": ["Leaf done."],
            "Typed": ["Forgot.", calling(ToolCall("return_result", {"soil": "clay"}))],
            "[From the system": ["Moved."],
        },
    )
    chats, turns = [], []
    for _ in range(2):
        fresh = [await create_session(client, agent_id) for _ in range(6)]
        async with watching(client, f"agents/{agent_id}") as watch:
            for chat in fresh:
                for _ in range(0 if chat == fresh[0] else 8):
                    await watch.until_session()
                turns.append(asyncio.create_task(client.send(message(chat, "Go"))))
                await watch.until_session(id=chat, status="streaming")
        await restart(server)
        chats += fresh
    await asyncio.gather(*turns, return_exceptions=True)

    for chat in chats:
        [root] = (await client.send(a.ListRuns(session_id=chat))).runs
        root = await ended(client, root.id)
        tree = await tree_of(client, root.id)
        assert [(run.title, run.status) for run in tree] == [
            (title, "succeeded") for title in ("Go", "Middle", "Typed", "Leaf")
        ]
        assert (root.usage.total, root.usage.children.total) == (2 * 19, 5 * 19)
        assert root.plan.steps[0].resolved_by == "runtime"
        middle, result, moved = (each.output for each in await results_in(client, chat))
        assert (middle["output"], result["output"]) == ({"text": "Middle done."}, {"soil": "clay"})
        successor = await session_of(client, moved["successorSessionId"])
        await ended(client, successor.latest_run_id)
        assert [event.content for event in (await log_of(client, successor.id))[1:]] == ["Go", "Moved."]
    assert len((await client.send(a.ListSessions(limit=200))).sessions) == 5 * len(chats)


async def test_a_segment_that_had_parked_its_run_does_not_run_beside_the_next(
    server, client, model, session_id
):
    leaf, lost = Gate(), Gate()
    model.script(
        calling(delegate("Leaf")),
        Reply("Leaf done.", gate=leaf),
        Reply("Lost", gate=lost),
        Reply("Done.", rate=5, chunk=1),
    )
    root_id = await start(client, session_id, "Go")
    await run_where(client, root_id, lambda run: run.id == root_id and run.status == "waiting")
    leaf.release()
    await lost.wait_async()

    def forget_that_segments_returned():
        mine = f"workflow_uuid LIKE '{root_id}:%'"
        assert server.sql(f"UPDATE workflow_status SET status = 'PENDING' WHERE {mine}", engine=True) == 1
        server.sql(f"DELETE FROM operation_outputs WHERE {mine}", engine=True)

    await restart(server, forget_that_segments_returned)
    await ended(client, root_id)
    assert (len(requests_of(model, "Go")), (await log_of(client, session_id))[-1].content) == (3, "Done.")


async def test_a_lookup_runs_again_after_a_kill_and_a_command_does_not(server, client, model, agent_id, site):
    page = Page("Clay.", "text/plain", held=True)
    command = {"runtime": "shell", "description": "Count", "code": "echo ran >> count.txt; sleep 60"}
    converse(
        model,
        {
            "Go": [calling(delegate("Look"), delegate("Run")), "Done."],
            "Look": [calling(read(site.add(page))), "Looked."],
            "Run": [calling(ToolCall("call", {"tool": "execute", "input": command})), "Ran."],
        },
    )
    root_id = await start(client, await create_session(client, agent_id), "Go")
    count = server.data_dir / "server" / "memory" / agent_id / "count.txt"
    await appears(count, written=True)
    assert await asyncio.to_thread(page.requested.wait, 30)
    await restart(server, page.release.set)

    assert (await ended(client, root_id)).status == "succeeded"
    [looked], [ran] = [
        await results_in(client, run.session_id) for run in (await tree_of(client, root_id))[1:]
    ]
    assert (looked.error, ran.meta.interrupted, count.read_text()) == (None, True, "ran\n")


async def test_calls_that_wait_for_approval_outlast_a_kill_and_run_once(server, client, model, agent_id):
    """Code never runs twice, so a restart must not take either call for one that it cut off."""
    await ask_first(client, agent_id, "execute")
    count = {"runtime": "shell", "description": "Count", "code": "echo ran >> tally; wc -l < tally"}
    chat, other = [await create_session(client, agent_id) for _ in range(2)]
    model.script(calling(call("execute", **count)))
    turn = await asking(client, await start(client, chat, "Count"))
    script = await ScriptRun(client, other).start(
        model, f"return (await ctx.call('execute', {count})).stdout"
    )
    held = await asking(client, script.root_id)

    await restart(server)
    assert await answer(client, turn)
    await ended(client, turn.id)
    assert (await results_in(client, chat))[0].output["stdout"].strip() == "1"
    assert await answer(client, held)
    assert (await script.output()).strip() == "2"
