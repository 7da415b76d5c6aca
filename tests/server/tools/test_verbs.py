"""The verbs, as a model calls them."""

import json

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import create_agent, create_session, log_of, message
from tests.support.model_server import Reply, ToolCall


def read(address, **options):
    return ToolCall("read", {"address": address, "options": options})


def write(address, content="Kale"):
    return ToolCall("write", {"address": address, "content": content})


@pytest.fixture
def results_of(client, model, session_id):
    async def call(*calls, session_id=session_id):
        model.script(Reply(calls=calls, chunk=1000), "Done.")
        await client.send(message(session_id, "Go"))
        log = await log_of(client, session_id)
        assert (log[-1].content, model.objections) == ("Done.", [])
        return log[-1 - len(calls) : -1]

    return call


async def test_memory_is_kept_for_the_agent_alone(server, client, model, agent_id, results_of):
    [written] = await results_of(write("~/memory/garden/회의록 #2.md", "North:\r\nkale"))
    assert (written.output["path"], written.output["size"]) == ("garden/회의록 #2.md", 12)

    reads = read("~/memory"), read(" ~/memory/garden/회의록 #2.md")
    folder, file = await results_of(*reads, session_id=await create_session(client, agent_id))
    assert [(entry["path"], entry["type"]) for entry in folder.output["entries"]] == [("garden", "dir")]
    assert (
        json.loads(model.turns[-1].messages[-1]["content"])["content"]
        == file.output["content"]
        == "North:\r\nkale"
    )

    elsewhere = await create_session(client, await create_agent(client, model))
    folder, file = await results_of(*reads, session_id=elsewhere)
    assert (folder.output["entries"], "nothing at" in file.error) == ([], True)

    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert not (server.data_dir / "server" / "memory" / agent_id).exists()


async def test_an_agent_can_read_itself(results_of):
    [result] = await results_of(read("~/self"))
    assert {"name": "Gardener", "systemPrompt": "Be brief."}.items() <= result.output["definition"].items()


async def test_status_describes_the_chat_but_leaves_a_typed_title(client, session_id, results_of):
    [result] = await results_of(ToolCall("status", {"title": "Beds", "description": "Planning."}))
    session = (await client.send(a.GetSession(session_id=session_id))).session
    assert (session.title, session.description) == ("Beds", "Planning.")

    await client.send(a.UpdateSession(session_id=session_id, title="Mine"))
    [result] = await results_of(ToolCall("status", {"title": "Theirs"}))
    assert (result.output["title"], result.output["description"]) == ("Mine", "Planning.")


async def test_whatever_a_model_sends_it_gets_an_error_it_can_read(model, results_of):
    cases = [
        (ToolCall("dance"), "no tool named “dance”"),
        (ToolCall("read", '{"address": "~/se'), "not a valid JSON object"),
        (ToolCall("read", "[1]"), "not a valid JSON object"),
        (ToolCall("read", '{"address": NaN}'), "not a valid JSON object"),
        (ToolCall("read", '{"address": "\\ud800"}'), "not a valid JSON object"),
        (ToolCall("read", '{"address": %s}' % ("[" * 120 + "]" * 120)), "not a valid JSON object"),
        (ToolCall("read", ""), "'address' is a required property"),
        (ToolCall("read", {"address": 7}), "$.address"),
        (ToolCall("read", {"address": "~/self", "extra": 1}), "'extra' was unexpected"),
        (ToolCall("status"), "Give a title"),
        (ToolCall("write", {"address": "~/memory/a"}), "Give the file's content"),
        (read("~/memoryless"), "not an address"),
        (read("~/memory/../beside"), "must stay inside"),
        (write("~/self"), "only be read"),
    ]
    results = await results_of(*(call for call, _ in cases))
    sent = model.turns[-1].messages
    for (_, complaint), result, shown in zip(cases, results, sent[3:], strict=True):
        assert complaint in result.error
        assert result.error in shown["content"]
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in sent[2]["tool_calls"])


async def test_calls_that_share_an_id_each_get_their_own_result(client, session_id, results_of):
    for _ in range(2):
        await results_of(*(ToolCall("read", {"address": "~/self"}, id="call_0") for _ in range(2)))
    log = await log_of(client, session_id)
    assert len({event.tool_call_id for event in log if event.type == "tool_result"}) == 4
