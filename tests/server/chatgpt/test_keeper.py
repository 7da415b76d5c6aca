"""Chatting on a ChatGPT plan, as its tokens run out."""

import asyncio

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from tests.support.agents_server import (
    PROVIDER,
    create_session,
    definition,
    log_of,
    message,
    refusal,
    watching,
)
from tests.support.chatgpt import MODEL, sign_in
from tests.support.model_server import Gate, HttpError, Reply
from tests.support.tool_calls import read

LIST_MODELS = a.ListProviderModels(provider=PROVIDER)


@pytest.fixture
async def session_id(client, person):
    await sign_in(client, PROVIDER)
    agent = await client.send(a.CreateAgent(definition=definition(MODEL, reasoning_level="max")))
    return await create_session(client, agent.agent_id)


async def auth_status(client):
    [provider] = (await client.send(a.ListModelProviders())).providers
    return provider.auth_status


async def test_a_plan_lists_models_and_chats_with_tools(client, person, session_id):
    assert [(each.id, each.name) for each in (await client.send(LIST_MODELS)).models] == [
        (MODEL, MODEL.upper())
    ]
    person.model.script(Reply(calls=[read("~/self")], reasoning="I should look."), "I am the Gardener.")
    await client.send(message(session_id, "Who are you?"))
    assert (await log_of(client, session_id))[-1].content == "I am the Gardener."

    sent = person.model.turns[-1].body
    items = {item.get("type"): item for item in sent["input"]}
    [tools] = sent["tools"]
    assert "read" in [tool["name"] for tool in tools["tools"]]
    assert items["function_call"]["namespace"] == tools["name"]
    assert "Gardener" in items["function_call_output"]["output"]
    assert items["reasoning"]["encrypted_content"]
    assert (sent["reasoning"]["effort"], person.model.objections, person.refreshes) == ("max", [], 0)


async def test_a_token_is_renewed_before_it_expires_and_outlasts_an_outage(client, person):
    person.lifetime = 55
    await sign_in(client, PROVIDER)
    person.outage = True
    await client.send(LIST_MODELS)
    person.outage, person.lifetime = False, 3600
    for _ in range(2):
        await client.send(LIST_MODELS)
    old, _, new, _ = person.issued
    used = [request.headers["authorization"].removeprefix("Bearer ") for request in person.model.requests]
    assert (used, person.refreshes) == ([old, new, new], 2)


async def test_requests_that_are_rejected_together_share_one_refresh(client, person, session_id):
    for rounds in (1, 2):
        person.access_tokens.clear()
        await asyncio.gather(client.send(message(session_id, "Hi")), *map(client.send, [LIST_MODELS] * 8))
        assert person.refreshes == rounds


async def test_stopping_a_reply_during_a_refresh_loses_no_token(client, person, session_id):
    person.access_tokens.clear()
    person.refresh_gate = gate = Gate()
    turn = asyncio.create_task(client.send(message(session_id, "Hi")))
    await gate.wait_async()
    await client.send(a.StopSession(session_id=session_id))
    await asyncio.gather(turn, return_exceptions=True)
    gate.release()
    assert (await client.send(LIST_MODELS)).models
    assert person.refreshes == 1


async def test_a_refresh_does_not_overwrite_a_newer_sign_in(client, person, session_id):
    person.access_tokens.clear()
    person.refresh_gate = gate = Gate()
    listing = asyncio.create_task(client.send(LIST_MODELS))
    await gate.wait_async()
    await sign_in(client, PROVIDER)
    gate.release()
    await listing
    person.access_tokens.clear()
    assert (await client.send(LIST_MODELS)).models


async def test_a_refused_refresh_asks_for_a_new_sign_in(client, person, session_id):
    person.access_tokens.clear()
    person.outage = True
    assert "Try again shortly" in (await refusal(client, LIST_MODELS)).message
    assert await auth_status(client) == "ok"

    person.outage = False
    person.revoke()
    async with watching(client, f"account/{client.account_id}") as watch:
        assert "sign in again" in (await refusal(client, message(session_id, "Hi"))).message
        await watch.until(
            lambda frame: isinstance(frame, AccountChanged) and frame.value.reason == "model-provider-changed"
        )
    assert "sign in again" in (await log_of(client, session_id))[-1].message
    assert "sign in again" in (await refusal(client, LIST_MODELS)).message
    assert (await auth_status(client), person.refreshes) == ("needs-login", 2)

    assert (await sign_in(client, PROVIDER)).auth_status == "ok"
    await client.send(a.RetrySession(session_id=session_id))
    assert ((await log_of(client, session_id))[-1].content, len(person.registrations)) == ("OK.", 1)


@pytest.mark.parametrize(
    ("status", "code", "advice", "requests"),
    [
        (401, "subscription_sharing_invalid_user", "sign in again", 2),
        (403, "subscription_sharing_user_not_eligible", "cannot use its plan", 1),
        (429, "subscription_sharing_usage_limit_exceeded", "reached its limit", 1),
    ],
)
async def test_a_plans_errors_are_final_and_never_quote_the_token(
    client, person, session_id, status, code, advice, requests
):
    person.model.default = lambda request: HttpError(status, request.headers["authorization"], code=code)
    said = (await refusal(client, message(session_id, "Hi"))).message
    assert (advice in said, "eyJ" in said, len(person.model.turns)) == (True, False, requests)
