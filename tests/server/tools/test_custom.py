import json

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ToolDocument
from seed_agents.server.store.custom_tools import MOST_TOOLS
from seed_agents.server.tools.authoring import GUIDE
from tests.support.agents_server import create_agent, create_session, refusal, watching
from tests.support.model_server import ToolCall
from tests.support.running_code import results_of
from tests.support.tool_calls import call

DOUBLE = {
    "description": "Doubles a number.\nIt takes whole numbers only.",
    "runtime": "python",
    "input": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]},
    "source": "def main(input):\n    print('working')\n    return {'twice': input['n'] * 2}",
}


def save(agent_id, name="double", previous_name=None, **fields):
    tool = ToolDocument(name=name, **DOUBLE | fields)
    return a.SaveAgentTool(agent_id=agent_id, tool=tool, previous_name=previous_name)


def write(name, **fields):
    return ToolCall("write", {"address": f"~/tools/{name}", "content": json.dumps(DOUBLE | fields)})


async def listed(client, agent_id, kind="lambda"):
    tools = (await client.send(a.ListAgentTools(agent_id=agent_id))).tools
    return {tool.name: tool for tool in tools if tool.kind == kind}


async def test_built_in_callables_are_listed_with_their_grants(client, model):
    agent_id = await create_agent(client, model, tools=["execute_code"])
    tools = await listed(client, agent_id, "builtin")
    assert (tools["execute"].granted, tools["web_search"].granted) == (True, False)
    assert tools["execute"].input["properties"]["runtime"]["enum"] == ["python", "ts", "shell"]
    assert tools["execute"].source is None
    assert await listed(client, agent_id) == {}


async def test_saving_editing_renaming_and_deleting(client, agent_id):
    async with watching(client, f"agents/{agent_id}") as watch:

        async def change(action):
            reply = await client.send(action)
            await watch.until(lambda frame: "agent-tools-changed" in repr(frame))
            return reply

        first = (await change(save(agent_id))).tool
        assert (first.summary, first.source, first.granted) == ("Doubles a number.", DOUBLE["source"], True)
        assert await listed(client, agent_id) == {"double": first}
        assert (await change(save(agent_id, previous_name="double"))).tool.cid == first.cid
        edited = (await change(save(agent_id, previous_name="double", summary="x" * 200))).tool
        assert (len(edited.summary), edited.created_at) == (140, first.created_at)
        assert edited.cid != first.cid
        await change(save(agent_id, " twice ", "double", runtime="Python "))
        assert list(await listed(client, agent_id)) == ["twice"]
        assert (await change(a.DeleteAgentTool(agent_id=agent_id, name="twice"))).deleted
    assert not (await client.send(a.DeleteAgentTool(agent_id=agent_id, name="twice"))).deleted


async def test_a_clash_changes_nothing(client, agent_id):
    await client.send(save(agent_id, "one"))
    await client.send(save(agent_id, "two"))
    before = await listed(client, agent_id)
    for action, status in [
        (save(agent_id, "one", source="pass"), 409),
        (save(agent_id, "two", "one", source="pass"), 409),
        (save(agent_id, "three", "missing"), 404),
        (save(agent_id, "three", "execute"), 400),
        (a.DeleteAgentTool(agent_id=agent_id, name="execute"), 400),
    ]:
        assert (await refusal(client, action)).status == status
    assert await listed(client, agent_id) == before


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        *(({"name": name}, "lower-case") for name in ("x", "Double", "9lives", "a/b", "a" * 65)),
        *(({"name": name}, "built in") for name in ("read", "execute", "publish", "execute_code", "query")),
        ({"description": " "}, "description"),
        ({"description": "é" * 8193}, "16 KiB"),
        ({"source": None}, "source"),
        ({"source": "#" * (256 * 1024 + 1)}, "256 KiB"),
        ({"runtime": "shell"}, "python or typescript"),
        ({"input": {"type": "string"}}, "object"),
        ({"input": {"anyOf": [{}]}}, "anyOf"),
        ({"input": {"default": b"bytes"}}, "JSON"),
        ({"output": {"type": "text"}}, "output schema"),
    ],
)
async def test_a_bad_document_is_refused(client, agent_id, fields, complaint):
    refused = await refusal(client, save(agent_id, **fields))
    assert refused.status == 400
    assert complaint in refused.message


async def test_the_number_of_tools_is_limited_and_they_go_with_their_agent(client, agent_id):
    for n in range(MOST_TOOLS):
        await client.send(save(agent_id, f"tool-{n}"))
    assert "Delete one" in (await refusal(client, save(agent_id))).message
    await client.send(save(agent_id, "renamed", "tool-0"))
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert (await refusal(client, a.ListAgentTools(agent_id=agent_id))).status == 404


async def test_tools_belong_to_one_agent(server, client, model, agent_id):
    await client.send(save(agent_id))
    assert await listed(client, await create_agent(client, model)) == {}
    async with server.client() as stranger:
        for action in (
            a.ListAgentTools(agent_id=agent_id),
            save(agent_id, "other"),
            a.DeleteAgentTool(agent_id=agent_id, name="double"),
        ):
            assert (await refusal(stranger, action)).status == 404


async def test_an_agent_writes_a_tool_calls_it_rewrites_it_and_deletes_it(
    client, model, agent_id, session_id
):
    typescript = "export default ({n}: {n: number}) => { Deno.writeTextFileSync('n', ''); return n * 3 }"
    saved, doubled, missed, read, _, tripled, deleted, gone = await results_of(
        client,
        model,
        session_id,
        write("double"),
        call("double", n=21),
        call("double", n="many"),
        ToolCall("read", {"address": "~/tools/double"}),
        write("double", runtime="ts", source=typescript),
        ToolCall("double", {"n": 5}),
        ToolCall("write", {"address": "~/tools/double", "options": {"delete": True}}),
        call("double", n=1),
    )
    assert saved.output["summary"] == "Saved the tool double. Run it with call."
    assert (doubled.output["result"], doubled.output["logs"]) == ({"twice": 42}, "working")
    assert missed.output["validationErrors"] == ["$.n: 'many' is not of type 'integer'"]
    assert (read.output["source"], read.output["runtime"]) == (DOUBLE["source"], "python")
    assert (tripled.output["result"], tripled.output["changedFiles"]) == (
        15,
        [{"path": "n", "change": "added"}],
    )
    assert deleted.output["deleted"]
    assert "no tool named" in gone.error
    assert await listed(client, agent_id) == {}


async def test_the_guides_example_works(client, model, session_id):
    example = GUIDE[GUIDE.index("{") : GUIDE.index("\n- ")]
    guide, _, added = await results_of(
        client,
        model,
        session_id,
        ToolCall("read", {"address": "~/tools/write/tools"}),
        ToolCall("write", {"address": "~/tools/add", "content": example}),
        call("add", numbers=[1, 2]),
    )
    assert example in guide.output["markdown"]
    assert added.output["result"] == {"sum": 3}


async def test_a_model_can_read_why_its_document_was_refused(client, model, session_id):
    cases = {
        "as JSON": ToolCall("write", {"address": "~/tools/double", "content": "def main(input): pass"}),
        "Invalid": ToolCall("write", {"address": "~/tools/double", "content": "[]"}),
        "only these fields": write("double", code="pass"),
        "differs": ToolCall(
            "write", {"address": "~/tools/aa", "content": json.dumps(DOUBLE | {"name": "bb"})}
        ),
        "built in": write("execute"),
        "lower-case": write("../escape"),
    }
    for complaint, result in zip(
        cases, await results_of(client, model, session_id, *cases.values()), strict=True
    ):
        assert complaint in result.error


async def test_a_tool_that_goes_wrong_gives_an_error_that_says_how(client, model, agent_id, session_id):
    cases = {
        "KeyError: 'missing'": {"source": "def main(input): return input['missing']"},
        "without returning": {"source": "import sys\ndef main(input): sys.exit(0)"},
        "64 levels": {"source": "def main(input): return eval('[' * 100 + ']' * 100)"},
        "$.twice: 2 is not of type 'string'": {"output": {"properties": {"twice": {"type": "string"}}}},
    }
    for n, fields in enumerate(cases.values()):
        await client.send(save(agent_id, f"tool-{n}", **fields))
    results = await results_of(
        client, model, session_id, *(call(f"tool-{n}", n=1) for n in range(len(cases)))
    )
    for complaint, result in zip(cases, results, strict=True):
        assert complaint in result.error


async def test_a_result_of_five_megabytes_is_kept_whole(client, model, agent_id, session_id):
    await client.send(save(agent_id, source="def main(input): return 'x' * 5_000_000"))
    await results_of(client, model, session_id, call("double", n=1))
    records = (await client.send(a.GetSession(session_id=session_id))).events
    [seq] = [record.seq for record in records if record.event.type == "tool_result"]
    whole = await client.send(a.GetSessionEvent(session_id=session_id, seq=seq))
    assert len(whole.event.event.output["result"]) == 5_000_000


async def test_running_one_needs_the_execute_grant(client, model):
    agent_id = await create_agent(client, model, tools=[])
    session_id = await create_session(client, agent_id)
    saved, refused = await results_of(client, model, session_id, write("double"), call("double", n=1))
    assert "grant" in saved.output["summary"]
    assert "“execute” grant" in refused.error
    assert not (await listed(client, agent_id))["double"].granted
