"""`call`, contracts, promotion and grants."""

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.tools import TOOLS
from tests.support.agents_server import create_agent, create_session, definition, message
from tests.support.delegation import offered_in
from tests.support.model_server import HttpError, Reply, ToolCall
from tests.support.tool_calls import call, own_tool, read


async def test_bad_input_returns_the_contract_and_runs_nothing(site, results_of):
    before = len(site.requests)
    for result in await results_of(call("web_search", q="kale"), ToolCall("web_search", {"q": "kale"})):
        assert (result.error, result.output["contract"]) == (None, TOOLS["web_search"].contract())
        assert any("'query' is a required" in problem for problem in result.output["validationErrors"])
    assert len(site.requests) == before


@pytest.mark.parametrize("first_use", [read("~/tools/web_search"), call("web_search", query="kale")])
async def test_a_tool_once_used_is_offered_after_the_others(client, model, agent_id, results_of, first_use):
    await results_of(first_use)
    [direct] = await results_of(ToolCall("web_search", {"query": "kale", "count": None}))
    before, *later = map(offered_in, model.turns)
    assert "- web_search(query): " in before["call"]["description"]
    assert all(list(tools.values())[:-1] == list(before.values()) for tools in later)
    assert all(list(tools)[-1] == "web_search" for tools in later)
    assert "maxLength" not in before["read"]["parameters"]["properties"]["address"]
    assert direct.output["results"] == []

    await client.send(message(await create_session(client, agent_id), "Another chat"))
    assert offered_in(model.turns[-1]) == before


async def test_a_grant_taken_away_holds_at_once(client, model, agent_id, results_of):
    await results_of(call("web_search", query="kale"))
    await client.send(a.UpdateAgent(agent_id=agent_id, definition=definition(model.name, tools=["search"])))
    *refused, allowed, listed = await results_of(
        call("web_search", query="kale"),
        ToolCall("web_search", {"query": "kale"}),
        call("search", query="kale"),
        read("~/tools"),
    )
    assert all("needs the “web_search” grant" in result.error for result in refused)
    assert "results" in allowed.output
    usable = {tool["name"] for tool in listed.output["tools"] if "unavailable" not in tool}
    assert usable == {"search", "query", "attributes"}
    assert "web_search" not in str(model.turns[-1].body["tools"])


async def test_an_agent_knows_its_grants_by_their_present_names(client, model, results_of):
    agent_id = await create_agent(client, model, tools=["execute_code", "ipfs_write", "web_read"])
    [result] = await results_of(read("~/self"), session_id=await create_session(client, agent_id))
    assert result.output["grants"] == ["execute", "publish"]


async def test_a_schema_that_the_provider_refuses_does_not_end_the_chat(
    client, model, session_id, results_of
):
    await results_of(own_tool("odd", "def main(input):\n    return 1"))
    model.script(Reply(calls=[call("odd")]))
    model.default = lambda request: (
        HttpError(400, "Invalid schema") if "odd" in offered_in(request) else "OK."
    )
    before = len(model.turns)
    for text in ("Use it", "Again"):
        await client.send(message(session_id, text))
    assert ["odd" in offered_in(turn) for turn in model.turns[before:]] == [False, True, False, False]
    assert "- odd(): " in offered_in(model.turns[-1])["call"]["description"]
