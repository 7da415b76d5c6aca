"""Saving, discovering and removing MCP servers."""

import socket

import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from seed_agents.protocol.records import McpConfig
from tests.support.agents_server import refusal, watching
from tests.support.mcp_server import FIND, says
from tests.support.sharing import share
from tests.support.tool_calls import call

TOKEN = "heron-7f3a9c1e"
SECRET = {"secret_refs": {"Authorization": "mcp-wiki-authorization"}}


def storing(value=f"Bearer {TOKEN}", name="mcp-wiki-authorization"):
    return a.SetSecret(name=name, value=value.encode())


async def test_saving_finds_the_transport_and_every_page_of_tools(client, any_wiki):
    for number in range(5):
        any_wiki.offer(f"find{number}", schema=FIND)
    any_wiki.required_header = ("authorization", f"Bearer {TOKEN}")
    await client.send(storing(f"\ufeffBearer {TOKEN}\r\n"))
    saved = (await client.send(any_wiki.saving(headers={"X-Team": "garden"}, **SECRET))).server

    assert (saved.status.state, saved.transport) == ("ok", "sse" if any_wiki.era == "sse" else "http")
    assert [(it.name, it.tool_name) for it in saved.tools] == [
        (f"find{n}", f"wiki__find{n}") for n in range(5)
    ]
    assert saved.tools[0].input_schema == FIND
    assert (saved.header_names, saved.secret_header_names) == (["X-Team"], ["Authorization"])
    assert {headers["x-team"] for _, headers in any_wiki.requests} == {"garden"}
    assert (await client.send(a.ListMcpServers())).servers == [saved]
    assert TOKEN not in str(saved.to_wire())


async def test_a_failed_refresh_keeps_the_tools_and_a_new_url_does_not(client, wiki, mcp_host):
    wiki.offer("find")
    await client.send(wiki.saving())
    wiki.instead = Response(status_code=503)
    failed = (await client.send(a.RefreshMcpServer(name="wiki"))).server
    assert (failed.status.state, len(failed.tools)) == ("error", 1)
    assert "HTTP 503" in failed.status.error

    moved = (await client.send(mcp_host.add("sse").saving(transport="http"))).server
    assert (moved.id, moved.status.state, moved.tools) == (failed.id, "error", [])


@pytest.mark.parametrize("transport", [None, "sse"])
@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Response(status_code=401), "refused the credentials"),
        (Response(status_code=404), "does not answer as an MCP server"),
        (HTMLResponse("<p>Welcome</p>"), "does not answer as an MCP server"),
        (JSONResponse({"hello": "there"}), "does not answer as an MCP server"),
    ],
)
async def test_what_is_not_an_mcp_server_is_saved_with_the_reason(client, wiki, answer, advice, transport):
    wiki.instead = answer
    assert advice in (await client.send(wiki.saving(transport=transport))).server.status.error


async def test_a_closed_port_and_a_missing_secret_are_explained(client, wiki):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        config = McpConfig(url=f"127.0.0.1:{closed.getsockname()[1]}/mcp")
        down = (await client.send(a.SetMcpServer(name="down", config=config))).server
    assert "Nothing answers" in down.status.error
    assert "Authorization value is missing" in (await client.send(wiki.saving(**SECRET))).server.status.error
    await client.send(storing(f"Bearer {TOKEN}\nX-Other: 1"))
    error = (await client.send(a.RefreshMcpServer(name="wiki"))).server.status.error
    assert ("line break" in error, TOKEN in error, wiki.requests) == (True, False, [])


@pytest.mark.parametrize("transport", ["http", "sse"])
async def test_headers_follow_a_redirect_only_within_the_origin(client, site, mcp_host, wiki, transport):
    await client.send(storing())
    moved = mcp_host.add("sse" if transport == "sse" else "modern")
    moved.required_header = ("authorization", f"Bearer {TOKEN}")
    wiki.instead = RedirectResponse(moved.url)
    assert (await client.send(wiki.saving(transport=transport, **SECRET))).server.status.state == "ok"

    wiki.instead = RedirectResponse(f"{site.url}/elsewhere")
    assert (
        f"redirects to {site.url},"
        in (await client.send(a.RefreshMcpServer(name="wiki"))).server.status.error
    )
    assert "/elsewhere" not in [path for path, _ in site.requests]


async def test_a_secret_that_the_server_quotes_stays_out_of_errors(client, wiki, enable, use):
    wiki.offer("find", says(f"The token {TOKEN} has expired.", isError=True))
    await client.send(storing())
    await enable({"wiki": wiki}, **SECRET)
    assert (await use(call("wiki__find"))).error == "The token [hidden] has expired."

    error = {"code": -32000, "message": f"Unknown key: Bearer {TOKEN}"}
    wiki.instead = JSONResponse({"jsonrpc": "2.0", "id": 1, "error": error})
    assert (await client.send(a.RefreshMcpServer(name="wiki"))).server.status.error.endswith("key: [hidden]")


@pytest.mark.parametrize(
    ("name", "config", "advice"),
    [
        ("Team Wiki (staging)", {}, "“team-wiki-staging”"),
        ("wiki", {"url": "ftp://localhost/mcp"}, "web address"),
        ("wiki", {"transport": "stdio"}, "http or sse"),
        ("wiki", {"headers": {"Host": "other"}}, "cannot be set"),
        ("wiki", {"headers": {"X-Key": "a\r\nb"}}, "line break"),
        ("wiki", {"headers": {"authorization": "a"}, **SECRET}, "twice"),
        ("wiki", {"headers": {f"X-{number}": "a" for number in range(17)}}, "16 headers"),
    ],
)
async def test_a_bad_configuration_is_refused(client, wiki, name, config, advice):
    action = a.SetMcpServer(name=name, config=McpConfig(**{"url": wiki.url} | config))
    refused = await refusal(client, action)
    assert (refused.status, advice in refused.message, wiki.requests) == (400, True, [])


async def test_removal_reaches_agents_and_secrets_but_not_a_namesake(server, client, agent_id, wiki, enable):
    wiki.offer("find")
    staging = {"secret_refs": {"Authorization": "mcp-wiki-staging-authorization"}}
    await client.send(storing())
    await client.send(storing(name="mcp-wiki-staging-authorization"))
    await enable({"wiki-staging": wiki, "wiki": wiki}, **SECRET)
    await client.send(wiki.saving("wiki-staging", **staging))

    async with server.client() as reader:
        await share(client, agent_id, reader, "reader")
        listed = (await reader.send(a.ListAgentTools(agent_id=agent_id))).tools[-1]
        assert (listed.kind, listed.server, listed.remote_name, listed.granted) == (
            "mcp",
            "wiki",
            "find",
            True,
        )
        async with watching(reader, f"agents/{agent_id}") as watch:
            await client.send(a.DeleteMcpServer(name="wiki"))
            await watch.until(lambda it: isinstance(it, AccountChanged) and "tools" in it.value.reason)

    assert (await client.send(a.GetAgent(agent_id=agent_id))).agent.definition.mcp_servers == ["wiki-staging"]
    assert (await client.send(a.RefreshMcpServer(name="wiki-staging"))).server.status.state == "ok"
    assert "missing" in (await client.send(wiki.saving(**SECRET))).server.status.error
