"""The terminal client, against the real server. It blocks, so the tests reach it through a thread."""

import signal
from asyncio import to_thread

import pytest

from seed_agents.accounts import local_account
from seed_agents.protocol import actions as a
from seed_agents.protocol.keyfile import write_key_file
from seed_agents.settings import Settings
from tests.support.agents_server import create_agent, create_session, log_of, message
from tests.support.delegation import calling, converse, delegate, move
from tests.support.model_server import Gate, HttpError, Reply, ToolCall
from tests.support.product import closed_url
from tests.support.rosters import new_project, spawned
from tests.support.searching import bury
from tests.support.sharing import share
from tests.support.terminal import Terminal, piped, start_piped

SAVE = ToolCall("write", {"address": "~/memory/pears.md", "content": "Loam"})
ASK = """export default (input, ctx) => ctx.waitForEvent({signal: 'pick'}, {label: 'Which tree?'})"""


@pytest.fixture
def signed_in(server, client, agent_id, tmp_path):
    (key := tmp_path / "key.json").write_text(write_key_file(client.signer.key))
    return "--server", server.url, "--key", key


async def chats(client):
    return (await client.send(a.ListSessions())).sessions


async def test_pipes_get_only_the_answer_from_the_local_server_and_account(server, model):
    key = local_account(Settings(data_dir=server.data_dir)).key
    async with server.client(key) as client:
        await create_agent(client, model)
    model.script(
        calling(SAVE, text="Saving."), Reply("\x1b]0;owned\x07Pears \x1b[31mlike\x1b[0m loam.", chunk=3)
    )

    status, out, err = piped(
        "--data-dir",
        server.data_dir,
        "Sum",
        "up",
        stdin="a\r\n梨\r\n".encode("utf-16"),
        PYTHONPROFILEIMPORTTIME="1",
    )

    assert (status, out) == (0, "Saving.\n\nPears like loam.\n")
    assert [line for line in err.splitlines() if not line.startswith("import time")] == [
        "● Write ~/memory/pears.md"
    ]
    assert model.turns[0].messages[-1]["content"] == "Sum up\n\na\n梨"
    assert not any(heavy in err for heavy in ("reflex", "sqlalchemy", "prompt_toolkit"))


async def test_export_prints_a_chat(client, session_id, signed_in):
    await client.send(message(session_id, "배?"))
    link = f"http://127.0.0.1:3000/hm/agents/session/{session_id}?server=http://127.0.0.1:3050#row"
    status, out, _ = piped(*signed_in, link, command="export", LC_ALL="C", PYTHONUTF8="0")
    assert status == 0 and "> 배?\n" in out and out.endswith("> OK.\n")
    status, _, err = piped(*signed_in, "", command="export")
    assert (status, err.count("\n"), "must not be blank" in err) == (1, 1, True), err


async def test_a_failed_command_is_explained_without_markdown_escapes(signed_in):
    status, _, err = piped(*signed_in, '/team "Write"')
    assert status == 1 and err.endswith('/team <name> "<task>".\n')


def test_what_is_missing_is_said_in_one_line(server, tmp_path):
    def refusal(*arguments, **options):
        status, out, err = piped("--data-dir", tmp_path, *arguments, **options)
        assert (status, out, err.count("\n")) == (1, "", 1), err
        return err

    assert "Start one with `seed-agents`" in refusal("Hi")
    (tmp_path / "server.origin").write_text(closed_url())
    assert f"No agents server is running at {closed_url()}" in refusal("Hi")
    assert "has no agent" in refusal("--server", server.url, "Hi")
    assert "nothing to send" in refusal(stdin=b" \n")


async def test_it_follows_children_and_moves_and_then_goes_on_there(client, model, signed_in):
    await create_agent(client, model, name="Other")
    converse(
        model,
        {
            "Plan": [calling(delegate("Soil", title="Check soil")), calling(move())],
            "Soil": ["Loam."],
            "": ["Plant pears.", HttpError(400, "No more.")],
        },
    )
    status, out, err = await to_thread(piped, *signed_in, "--agent", " gardener ", "Plan")
    assert (status, out) == (0, "Plant pears.\n")
    assert "● Delegate Check soil" in err and "→ Continued in “Trees”" in err

    [moved] = [each for each in await chats(client) if each.continued_from]
    status, out, err = await to_thread(piped, *signed_in, "--session", moved.id, "More")
    assert (status, out, err.count("No more.")) == (1, "", 1)
    assert "Choose from: " in piped(*signed_in, "--agent", "nobody", "Hi")[2]


async def test_it_goes_on_only_with_its_own_chats_and_agents(server, client, model, agent_id, signed_in):
    pond, keeper = await new_project(client, "Pond"), await create_agent(client, model, name="Keeper")
    await client.send(message(await create_session(client, agent_id), "Earlier"))
    await spawned(client, "critic", "Judge")
    assert piped(*signed_in, "--project", "pond", "One")[:2] == (0, "OK.\n")
    async with server.client() as visitor:
        await share(client, keeper, visitor, "visitor")
        await visitor.send(message(await create_session(visitor, keeper), "Tell me a secret"))
    assert piped(*signed_in, "--continue", "Two")[0] == 0
    [chat] = (await client.send(a.ListSessions(project_id=pond.id))).sessions
    assert chat.agent_id == agent_id
    assert [event.content for event in await log_of(client, chat.id)] == ["One", "OK.", "Two", "OK."]


async def test_an_interrupt_stops_the_turn_on_the_server_too(client, model, signed_in):
    model.script(Reply("Pears like loam.", gate=Gate("Pears")))
    with start_piped(*signed_in, "Hi") as process:
        process.stdin.close()
        assert process.stdout.read(5) == b"Pears"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stdout.read(), process.stderr.read()) == (130, b"\n", b"Stopped.\n")
    [chat] = await chats(client)
    assert (await log_of(client, chat.id))[-1].meta.interrupted


async def test_a_terminal_takes_up_a_question_that_a_pipe_could_not_answer(
    client, model, agent_id, signed_in
):
    await client.send(a.SetAskFirst(agent_id=agent_id, tools={"write": True}))
    model.script(calling(SAVE))
    status, out, err = piped(*signed_in, "Save it")
    [chat] = await chats(client)
    assert (status, out) == (3, "")
    assert "content: Loam" in err and f"--session {chat.id}" in err

    held = Reply("Pears like loam.", gate=Gate("Pears"))
    model.script(calling(ToolCall("delegate", {"script": ASK})), "Picked.", held, "Again.")
    with Terminal(*signed_in, "--resume") as terminal:
        terminal.expect("Save it")
        terminal.type("\r")
        terminal.expect("Approve? [y/n]")
        terminal.type("Y\r")
        terminal.expect("Which tree?")
        terminal.expect("Answer")
        terminal.type("the pear\r")
        terminal.expect("Picked.")
        terminal.send("Tell me more")
        terminal.expect("Pears")
        terminal.type("\x03")
        terminal.expect("Stopped.")
        terminal.expect("›")
        terminal.type("/team create solo exec")
        terminal.expect("executor")
        terminal.type("\t\r")
        terminal.expect("which is now in use: executor (implement).")
        terminal.send("One\x1b\rtwo")
        terminal.expect("Again.")
        terminal.expect("›")
        terminal.type("/search PICK\r")
        terminal.expect(f"(--session {chat.id})")
        terminal.expect("Picked.")
        terminal.expect("›")
        terminal.type("\x04")
        terminal.expect(f"--session {chat.id}")
        assert terminal.process.wait(60) == 0

    assert "the pear" in model.turns[2].messages[-1]["content"]
    assert model.turns[-1].messages[-1]["content"] == "One\ntwo"
    read = a.ReadAgentMemoryFile(agent_id=agent_id, path="pears.md")
    assert (await client.send(read)).file.content == "Loam"


async def test_a_search_prints_its_hits_and_starts_no_chat(server, client, model, session_id, signed_in):
    await client.send(a.UpdateSession(session_id=session_id, title="Pears"))
    model.script("Pears \x1b[31mlike\nloam.")
    await client.send(message(session_id, "Which soil suits pears?"))
    await bury(server.data_dir, server.database_url, session_id)
    short = await client.send(a.SearchSessions(query="pear"))
    assert (short.hits, bool(short.stopped_at)) == ([], True)

    hits = f"Pears (--session {session_id})\n  Pears like loam.\n  Which soil suits pears?\n"
    assert piped(*signed_in, "/Search", "PEAR") == (0, hits, "")
    assert piped(*signed_in, "/search plums") == (0, "", "Nothing found.\n")
    assert len(await chats(client)) == 1


async def test_a_reply_that_the_server_cuts_short_comes_whole_and_once(client, model, session_id, signed_in):
    reply = " ".join(f"row {number}" for number in range(12_000))
    model.script(*[Reply(reply, chunk=4000)] * 2)
    assert "".join([piece async for piece in client.ask(session_id, "Go on")]) == reply
    assert (await client.send(a.GetSession(session_id=session_id, limit=1))).events[0].truncated
    assert await to_thread(piped, *signed_in, "--session", session_id, "Again") == (0, f"{reply}\n", "")
