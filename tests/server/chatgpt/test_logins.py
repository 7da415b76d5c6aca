"""The four actions of Sign in with ChatGPT, and the listener that catches its redirect."""

import asyncio
import socket
from urllib.parse import parse_qs, urlsplit

import pytest

from seed_agents.protocol import actions as a
from tests.support.agents_server import PROVIDER, AgentsServer, refusal
from tests.support.chatgpt import approve, pasting, sign_in, start_login, status_of, visit


def parameter(url, name):
    return parse_qs(urlsplit(url).query)[name][0]


async def test_a_local_server_catches_the_redirect_and_keeps_the_tokens_to_itself(server, client, person):
    assert (await client.health()).subscription_auth
    login = await start_login(client)
    assert (login.listening, (await status_of(client, login)).status) == (True, "pending")

    address = approve(login.auth_url)
    forged = visit(address.replace(parameter(address, "state"), "another"))
    assert (forged.status_code, visit(address.replace("auth/callback", "favicon.ico")).status_code) == (
        400,
        404,
    )
    assert (await status_of(client, login)).status == "pending"

    assert "Signed in with ChatGPT" in visit(address).text
    await client.send(pasting(login, address))
    status = await status_of(client, login)
    assert (status.status, status.secret_name, status.error) == (
        "completed",
        "openai-subscription-oauth",
        None,
    )

    files = [path for path in (server.data_dir / "server").iterdir() if path.is_file()]
    kept = b"".join(path.read_bytes() for path in files) + server.command.stderr.encode()
    assert [token.encode() in kept for token in person.issued] == [False, False]


async def test_a_wrong_paste_says_why_and_can_be_corrected(client, person):
    earlier = await start_login(client)
    login = await start_login(client)
    assert (await refusal(client, a.GetProviderOAuthStatus(login_id=earlier.login_id))).status == 404
    address = approve(login.auth_url)
    for text, complaint in (
        (approve(earlier.auth_url), "another sign-in attempt"),
        (address.partition("&")[0], "cut short"),
        (parameter(address, "code"), "Paste the whole address"),
        (login.auth_url, "sign-in page's own address"),
    ):
        refused = await refusal(client, pasting(login, text))
        assert (refused.status, complaint in refused.message) == (400, True), refused.message
    await client.send(pasting(login, f" <{address[:70]}\r\n{address[70:]}>\n"))
    assert (await status_of(client, login)).status == "completed"


async def test_a_later_sign_in_keeps_the_registration_so_the_code_alone_will_do(client, person):
    await sign_in(client, PROVIDER)
    login = await start_login(client)
    await client.send(pasting(login, parameter(approve(login.auth_url), "code")))
    assert (await status_of(client, login)).status == "completed"
    first, second = person.authorizations
    assert (first["agent_name_hint"], [second["client_id"]]) == ("Seed Agents", person.registrations)
    assert first["ext_agent_host_id"] == second["ext_agent_host_id"]


@pytest.mark.parametrize(
    ("conduct", "complaint"),
    [
        ({"consent": "none"}, "declined"),
        ({"consent": "identity"}, "did not let this app use your ChatGPT plan"),
        *(
            ({"id_claims": claim}, "does not belong to this sign-in")
            for claim in ({"nonce": "other"}, {"aud": "other"}, {"iss": "other"}, {"exp": 0})
        ),
    ],
)
async def test_a_failed_sign_in_says_why_in_both_places(client, person, conduct, complaint):
    vars(person).update(conduct)
    login = await start_login(client)
    assert complaint in visit(approve(login.auth_url)).text
    status = await status_of(client, login)
    assert (status.status, complaint in status.error, status.secret_name) == ("failed", True, None)


async def test_a_code_fits_only_the_login_that_asked_for_it(client, person):
    address = approve((await start_login(client)).auth_url)
    login = await start_login(client)
    disguised = address.replace(parameter(address, "state"), parameter(login.auth_url, "state"))
    await client.send(pasting(login, disguised))
    assert "invalid_grant" in (await status_of(client, login)).error


async def test_a_cancelled_login_takes_no_code(client, person):
    login = await start_login(client)
    await client.send(a.CancelProviderOAuth(login_id=login.login_id))
    assert "cancelled" in (await refusal(client, pasting(login, approve(login.auth_url)))).message
    assert ((await status_of(client, login)).status, person.issued) == ("failed", [])
    assert (await refusal(client, a.StartProviderOAuth(provider_type="anthropic"))).status == 400


async def test_a_busy_port_leaves_pasting_and_a_login_that_expires_frees_it(tmp_path, chatgpt, person):
    settings = chatgpt.server_settings()
    callback = "127.0.0.1", settings["chatgpt_callback_port"]
    with AgentsServer(tmp_path, **settings, chatgpt_login_seconds=2) as server:
        async with server.client() as client:
            with socket.create_server(callback):
                assert not (await start_login(client)).listening
            login = await start_login(client)
            assert login.listening
            while (status := await status_of(client, login)).status == "pending":
                await asyncio.sleep(0.1)
            assert "not finished in time" in status.error
            socket.create_server(callback).close()


async def test_an_operator_can_turn_it_off(tmp_path):
    with AgentsServer(tmp_path, subscription_auth=False) as server:
        async with server.client() as client:
            assert (await client.health()).subscription_auth is False
            assert (await refusal(client, a.StartProviderOAuth(provider_type="openai"))).status == 403
