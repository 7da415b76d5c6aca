"""The verbs, as a model calls them."""

import json
import os
import re

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import create_agent, create_session, log_of, message
from tests.support.model_server import ToolCall
from tests.support.tool_calls import call, read, write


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


async def test_the_script_guide_is_read_on_demand_and_not_sent_with_every_request(model, results_of):
    broken = ToolCall("delegate", {"script": "export default ("})
    refused, guide = await results_of(broken, read("~/tools/write/scripts"))
    assert "~/tools/write/scripts" in refused.error
    assert "ctx.waitForEvent" in guide.output["markdown"]
    offered = json.dumps(model.turns[0].body["tools"], separators=(",", ":"))
    assert "~/tools/write/scripts" in offered
    assert "ctx." not in offered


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
        (write("~/memory/a", "x", delete=True), "only one of"),
        (write("~/memory/a", fromAttachment="0"), "no attachment"),
        (write("~/memory/a", fromUrl="nowhere"), "not a valid http"),
        (ToolCall("functions.read me"), "no tool named"),
        (ToolCall("call", {"input": {}}), "'tool' is a required property"),
        (ToolCall("call", {"tool": "web_search", "input": "kale"}), "$.input"),
        (call("dance"), "no tool named"),
        (read("~/tools/dance"), "no tool named"),
        (read("~/tools/write/songs"), "~/tools/write/memory"),
        (read("hm://account/page"), "starts with hm://z6Mk"),
        (write("ipfs://", "x"), "options.fromPath"),
        (read("thread:none"), "no chat with that id"),
        (read("run:none"), "no run with that id"),
        (read("https://"), "not a valid http"),
        (read("~/memory/a", offset=2**50), "maximum"),
        (read("~/memoryless"), "not an address"),
        (read("~/memory/../beside"), "must stay inside"),
        (write("~/self", "x"), "only be read"),
    ]
    results = await results_of(*(call for call, _ in cases))
    sent = model.turns[-1].messages
    for (_, complaint), result, shown in zip(cases, results, sent[3:], strict=True):
        assert complaint in result.error
        assert result.error in shown["content"]
    assert all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in sent[2]["tool_calls"])
    assert all(re.fullmatch(r"[\w-]+", call["function"]["name"]) for call in sent[2]["tool_calls"])


async def test_calls_that_share_an_id_each_get_their_own_result(client, session_id, results_of):
    for _ in range(2):
        await results_of(*(ToolCall("read", {"address": "~/self"}, id="call_0") for _ in range(2)))
    log = await log_of(client, session_id)
    assert len({event.tool_call_id for event in log if event.type == "tool_result"}) == 4


@pytest.mark.parametrize("indexes", ["missing", "zero"])
async def test_calls_that_a_provider_does_not_number_each_run_once(model, results_of, indexes):
    first, second = write("~/memory/one", "1"), write("~/memory/two", "22")
    first.signature = "signed"
    results = await results_of(first, second, indexes=indexes, chunk=3)
    assert [(each.output["path"], each.output["size"]) for each in results] == [("one", 1), ("two", 2)]
    sent = model.turns[-1].messages[2]["tool_calls"]
    assert [each.get("extra_content") for each in sent] == [{"google": {"thought_signature": "signed"}}, None]


async def test_what_code_left_in_memory_cannot_hang_or_leak(server, agent_id, results_of, tmp_path):
    await results_of(write("~/memory/data.bin", "a\0b"))
    root = server.data_dir / "server" / "memory" / agent_id
    (tmp_path / "private").write_text("private")
    (root / "link").symlink_to(tmp_path)
    os.mkfifo(root / "pipe")

    calls = read("~/memory/link/private"), write("~/memory/link/new", "x"), read("~/memory/pipe")
    assert all("link or special file" in result.error for result in await results_of(*calls))
    [binary] = await results_of(read("~/memory/data.bin"))
    assert (binary.output["encoding"], "content" in binary.output) == ("binary", False)


async def test_threads_are_the_agents_own(client, model, agent_id, session_id, results_of):
    earlier = await create_session(client, agent_id, title="Spring")
    foreign = await create_session(client, await create_agent(client, model))
    for each in (earlier, foreign):
        await client.send(message(each, "The KALE goes north."))
        await client.send(message(each, "And the leeks?"))
    runs = [(await client.send(a.ListRuns(session_id=each))).runs[0].id for each in (earlier, foreign)]

    listed, found, whole, part, matching, run, *hidden = await results_of(
        read("thread:"),
        read("thread:", query="kale goes"),
        read(f"thread:{earlier}"),
        read(f"thread:{earlier}", fromSeq=2, limit=2.0),
        read(f"thread:{earlier}", query="LEEKS"),
        *(read(f"run:{each}") for each in runs),
        read(f"thread:{foreign}"),
    )
    assert [each["address"] for each in listed.output["threads"]] == [
        f"thread:{session_id}",
        f"thread:{earlier}",
    ]
    assert [(each["title"], each["match"]) for each in found.output["threads"]] == [
        ("Spring", "The KALE goes north.")
    ]
    assert whole.output["markdown"].startswith("[1] user: The KALE goes north.\n\n[2] assistant: OK.")
    assert part.output["markdown"] == "[2] assistant: OK.\n\n[3] user: And the leeks?"
    assert matching.output["markdown"] == "[3] user: And the leeks?"
    assert run.output["run"]["status"] == "succeeded"
    assert all("You have no" in result.error for result in hidden)
