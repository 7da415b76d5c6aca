"""What an owner allows visitors, and how much of it."""

import json

import pytest

from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import seal
from seed_agents.protocol.errors import Refusal
from tests.support.agents_server import create_session, log_of, message, refusal
from tests.support.delegation import calling, converse, finish, results_in
from tests.support.envelopes import post
from tests.support.model_server import Reply
from tests.support.running_code import execute
from tests.support.sharing import share
from tests.support.tool_calls import own_tool, read, write


@pytest.fixture
async def visitors(server, client, agent_id):
    async with server.client() as first, server.client() as second:
        await share(client, agent_id, first, "visitor")
        yield first, second


@pytest.fixture
def allow(client, agent_id):
    return lambda **changes: client.send(a.SetVisitorPolicy(agent_id=agent_id, changes=changes))


@pytest.mark.parametrize("power", ["writeMemory", "runCode", "publish", "writeTriggers", "readThreads"])
async def test_each_switch_opens_one_thing(model, agent_id, session_id, visitors, allow, power):
    attempts = {
        "writeMemory": write("~/memory/a.md", "Plums"),
        "runCode": execute("print(1)", "python"),
        "publish": write("ipfs://", fromPath="missing.md"),
        "writeTriggers": write(
            "~/triggers/hook", json.dumps({"source": {"type": "webhook"}, "prompt": "Go"})
        ),
        "readThreads": read(f"thread:{session_id}"),
        "never": own_tool("count", "def main(input): return 1"),
    }
    converse(model, {"Go": [calling(*attempts.values()), "Done."]})
    await allow(**{power: True})
    opened = await create_session(visitors[0], agent_id, title="Visit")
    await finish(visitors[0], opened, "Go")
    errors = dict(zip(attempts, (each.error for each in await results_in(visitors[0], opened)), strict=True))
    # Publishing gets as far as looking for the file.
    assert errors.pop(power) == ("There is nothing at missing.md in memory." if power == "publish" else None)
    assert all("public visitor" in error or "no chat with that id" in error for error in errors.values())


async def test_a_change_leaves_the_rest_and_nonsense_is_refused(client, agent_id, allow):
    await allow(runCode=True)
    await allow(tokensPerDay=7)
    policy = (await client.send(a.ListAgentCollaborators(agent_id=agent_id))).visitor_policy
    assert (policy.run_code, policy.publish, policy.tokens_per_day) == (True, False, 7)
    for changes in ({"runCode": "no"}, {"tokensPerDay": -1}, {"tokensPerDay": True}, {"anything": 1}):
        assert (await refusal(client, a.SetVisitorPolicy(agent_id=agent_id, changes=changes))).status == 400


async def test_messages_are_limited_for_each_and_for_all(server, client, agent_id, visitors, allow):
    await allow(messagesPerHour=2, allMessagesPerHour=3)
    first, second = visitors
    chats = [await create_session(each, agent_id, title="Visit") for each in visitors]
    for sender, chat in ((first, chats[0]), (first, chats[0]), (second, chats[1])):
        await sender.send(message(chat, "Hello"))
    answer = await post(server, seal(message(chats[0], "More").to_wire(), first.signer))
    assert answer.status == 429 and "each visitor 2 messages an hour" in answer.body["message"]
    assert 0 < int(answer.headers["retry-after"]) <= 3600
    assert "all its visitors together 3" in (await refusal(second, message(chats[1], "More"))).message
    assert len(await log_of(client, chats[1])) == 2

    await client.send(message(chats[1], "The owner is not limited"))
    server.sql(f"UPDATE spending SET ends_at = 1 WHERE agent_id = '{agent_id}'")
    await first.send(message(chats[0], "An hour later"))


async def test_a_turn_ends_when_the_tokens_are_spent(model, agent_id, visitors, allow):
    await allow(allTokensPerDay=20_000)
    model.default = Reply("", [read("~/self")], input_tokens=10_000)
    chat = await create_session(visitors[0], agent_id, title="Visit")
    assert "20,000 tokens a day" in (await refusal(visitors[0], message(chat, "Go"))).message
    assert len(model.turns) == 2
    assert (await refusal(visitors[1], a.CreateSession(agent_id=agent_id))).status == 429


async def test_a_visitor_cannot_fill_the_owners_disk(agent_id, visitors):
    chat = await create_session(visitors[0], agent_id)
    begin = a.BeginFileUpload(target=a.AttachmentTarget(session_id=chat, name="a.bin"), size=60 << 20)
    await visitors[0].send(begin)
    assert "100 MiB of attachments a day" in (await refusal(visitors[0], begin)).message

    # With one MiB left, small copies add up.
    await visitors[0].send(begin.model_copy(update={"size": 37 << 20}))
    for text in ("Short", "a" * 60_000):
        await visitors[0].send(message(chat, text))
    await visitors[0].send(fork := a.ForkSession(session_id=chat, seq=3))
    with pytest.raises(Refusal, match="100 MiB of attachments a day"):
        for _ in range(18):
            await visitors[0].send(fork)
    # It goes by the whole log, whose size is known before anything is copied.
    assert "attachments a day" in (await refusal(visitors[0], a.ForkSession(session_id=chat, seq=1))).message
