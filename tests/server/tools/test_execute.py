import asyncio
import json

import psutil
import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ToolDocument
from tests.support.agents_server import (
    AgentsServer,
    create_agent,
    create_session,
    log_of,
    message,
    session_reaches,
    watching,
)
from tests.support.model_server import Reply, ToolCall
from tests.support.processes import all_end, appears
from tests.support.running_code import execute, memory_of, results_of

LONG = "echo ran >> runs.txt; sleep 600 & touch started; wait"


def jailed_by(server):
    return psutil.Process(server.command.process.pid).children(recursive=True)


async def test_code_works_on_memory_in_every_runtime(client, model, session_id):
    health = await client.health()
    assert (health.code_exec, health.code_exec_runtimes) == (True, ["ts", "python", "shell"])
    assert health.code_exec_reason is None
    _, python, typescript, shell, read = await results_of(
        client,
        model,
        session_id,
        ToolCall("write", {"address": "~/memory/data/n.txt", "content": "20"}),
        execute("n = int(open('data/n.txt').read()); open('data/n.txt', 'w').write(str(n + 1)); print(n)"),
        execute('Deno.writeTextFileSync("out.txt", `${+Deno.readTextFileSync("data/n.txt") * 2}`)', "ts"),
        execute("rm -r data; echo oops >&2; exit 3", "shell"),
        ToolCall("read", {"address": "~/memory/out.txt"}),
    )
    assert python.output.pop("durationMs") >= 0
    assert python.output == {
        "summary": "The Python code finished. It changed 1 file.",
        "exitCode": 0,
        "success": True,
        "stdout": "20\n",
        "stderr": "",
        "truncated": False,
        "changedFiles": [{"path": "data/n.txt", "change": "modified"}],
    }
    assert typescript.output["changedFiles"] == [{"path": "out.txt", "change": "added"}]
    assert (shell.output["success"], shell.output["exitCode"], shell.output["stderr"]) == (False, 3, "oops\n")
    assert read.output["content"] == "42"


async def test_limits_and_bad_input_leave_the_chat_usable(client, model, session_id):
    slow, many, wrong, late = await results_of(
        client,
        model,
        session_id,
        execute("sleep 600", "shell", timeout_secs=1),
        execute("touch $(seq 250)", "shell"),
        execute("puts 1", "ruby"),
        execute("pass", timeout_secs=301),
    )
    assert slow.output["summary"] == "The shell code was stopped because it ran for longer than 1 s."
    assert len(many.output["changedFiles"]) == 200
    assert "250 files" in many.output["summary"]
    assert "ruby" in wrong.output["validationErrors"][0]
    assert "300" in late.output["validationErrors"][0]


async def test_the_data_folder_is_out_of_reach_even_through_a_link(server, client, model, session_id):
    key = server.data_dir / "server" / "secret.key"
    assert key.exists()
    looked, followed = await results_of(
        client,
        model,
        session_id,
        execute(f"ln -s {key} key; cat key ../../secret.key; env | grep SEED_", "shell"),
        ToolCall("read", {"address": "~/memory/key"}),
    )
    assert looked.output["stdout"] == ""
    assert "link" in followed.error


async def test_it_needs_its_grant(server, client, model):
    agent_id = await create_agent(client, model, tools=["web_search"])
    [refused] = await results_of(
        client, model, await create_session(client, agent_id), execute("open('x', 'w')")
    )
    assert "grant" in refused.error
    assert not (memory_of(server, agent_id) / "x").exists()


async def test_watchers_see_the_tail_and_hear_that_memory_changed(
    server, client, model, agent_id, session_id
):
    code = "echo halfway; until [ -e seen ]; do sleep 0.02; done; touch done"
    async with (
        asyncio.timeout(30),
        watching(client, f"agents/{agent_id}") as agent,
        watching(client, f"sessions/{session_id}") as session,
    ):
        turn = asyncio.create_task(results_of(client, model, session_id, execute(code, "shell")))
        frame = await session.until(lambda frame: "output_tail='halfway" in repr(frame))
        (memory_of(server, agent_id) / "seen").touch()
        await agent.until(lambda frame: "agent-memory-changed" in repr(frame))
        [result] = await turn
    assert (frame.patch.activity.phase, frame.patch.activity.tool_call_id) == ("tool", result.tool_call_id)


async def test_watchers_hear_of_a_change_while_the_code_still_runs(
    server, client, model, agent_id, session_id
):
    code = "touch begun; until [ -e seen ]; do sleep 0.02; done"
    async with asyncio.timeout(30), watching(client, f"agents/{agent_id}") as agent:
        turn = asyncio.create_task(results_of(client, model, session_id, execute(code, "shell")))
        await agent.until(lambda frame: "agent-memory-changed" in repr(frame))
        (memory_of(server, agent_id) / "seen").touch()
        [result] = await turn
    assert result.output["success"]


async def test_stop_ends_the_code(server, client, model, agent_id, session_id):
    earlier = set(jailed_by(server))
    model.script(Reply(calls=[execute(LONG, "shell")]))
    turn = asyncio.create_task(client.send(message(session_id, "Go.")))
    await appears(memory_of(server, agent_id) / "started")
    processes = set(jailed_by(server)) - earlier
    assert processes
    await client.send(a.StopSession(session_id=session_id))
    await all_end(processes)
    await turn
    assert (await log_of(client, session_id))[-1].meta.interrupted
    [again] = await results_of(client, model, session_id, execute("print(1)"))
    assert again.output["stdout"] == "1\n"


async def test_deleting_the_agent_while_code_writes_leaves_no_memory(
    server, client, model, agent_id, session_id
):
    code = "mkdir locked; touch locked/x; chmod 0 locked; touch started; while :; do : > $RANDOM; done"
    model.script(Reply(calls=[execute(code, "shell")]))
    turn = asyncio.create_task(client.send(message(session_id, "Go.")))
    await appears(memory_of(server, agent_id) / "started")
    await client.send(a.DeleteAgent(agent_id=agent_id))
    await turn
    assert not memory_of(server, agent_id).exists()


async def test_a_crash_ends_the_code_and_it_does_not_run_again(tmp_path, model):
    with AgentsServer(tmp_path) as server:
        async with server.client() as client:
            agent_id = await create_agent(client, model)
            session_id = await create_session(client, agent_id)
            model.script(Reply(calls=[execute(LONG, "shell")]), "It was cut off.")
            turn = asyncio.create_task(client.send(message(session_id, "Go.")))
            await appears(memory_of(server, agent_id) / "started")
            processes = jailed_by(server)
            turn.cancel()
            server.kill()
            await all_end(processes)
            server.start()
            await asyncio.wait_for(session_reaches(client, session_id, status="idle"), 30)
            [result] = [event for event in await log_of(client, session_id) if event.type == "tool_result"]
    assert result.meta.interrupted
    assert (memory_of(server, agent_id) / "runs.txt").read_text() == "ran\n"


@pytest.mark.parametrize("backend", ["monty", "off"])
async def test_a_server_without_the_jail_says_what_is_off(tmp_path, model, backend):
    with AgentsServer(tmp_path, exec_backend=backend, session_title_generation="false") as server:
        async with server.client() as client:
            health = await client.health()
            agent_id = await create_agent(client, model)
            for runtime, source in (
                ("python", "def main(input): return 7"),
                ("typescript", "export default 1"),
            ):
                tool = ToolDocument(
                    name=runtime, description="Test.", input={}, source=source, runtime=runtime
                )
                await client.send(a.SaveAgentTool(agent_id=agent_id, tool=tool))
            python, shell, own_python, own_typescript = await results_of(
                client,
                model,
                await create_session(client, agent_id),
                execute("open('a.txt', 'w').write('a')"),
                execute("true", "shell"),
                ToolCall("call", {"tool": "python"}),
                ToolCall("call", {"tool": "typescript"}),
            )
            listed = (await client.send(a.ListAgentTools(agent_id=agent_id))).tools
    enabled = {tool.name for tool in listed if tool.enabled} & {"execute", "python", "typescript"}
    assert not model.titles
    assert "SEED_AGENTS_EXEC_BACKEND" in health.code_exec_reason
    assert health.code_exec_reason in own_typescript.error
    if backend == "off":
        assert (health.code_exec, health.code_exec_runtimes, enabled) == (False, [], set())
        assert all("turned off" in result.error for result in (python, shell, own_python))
        return
    assert (health.code_exec, health.code_exec_runtimes, enabled) == (True, ["python"], {"execute", "python"})
    assert python.output["changedFiles"] == [{"path": "a.txt", "change": "added"}]
    assert shell.output["contract"]["input"]["properties"]["runtime"]["enum"] == ["python"]
    assert own_python.output["result"] == 7
    assert "subset" in json.dumps(model.turns[0].body["tools"])
