"""The same walk on every platform, through its real client library."""

import pytest

from seed_agents.protocol import actions as a
from seed_agents.server.channels import asking, kakao
from tests.support.agents_server import log_of
from tests.support.model_server import Gate, Reply
from tests.support.tool_calls import write

pytestmark = pytest.mark.parametrize("platform", ["telegram", "discord", "slack", "kakao"])

TRIGGER = '{"source": {"type": "webhook"}, "prompt": "Look at ```this``` <!here>."}'


async def heard(gateway):
    log = await log_of(gateway.client, (await gateway.binding()).session_id)
    return [event.content for event in log if event.type == "message" and event.role == "user"]


async def test_a_message_is_answered_once_and_pings_nobody(gateway, bot, model):
    await gateway.bind()
    model.script(answer := "Hello @everyone <!channel> <@&1> & *all*.")
    bot.say("In another channel", channel=bot.other_channel)
    bot.say("From someone else", user=bot.member)
    if bot.platform != "kakao":
        bot.say("From a bot", from_bot=True)
    delivery = bot.say("Is 1 < 2?")
    assert not bot.reads(answer).pings
    bot.deliver(delivery)
    bot.say("/team list")
    bot.reads("OK.")
    assert await heard(gateway) == ["Is 1 < 2?", "/team list"]
    assert f"by user {bot.owner}" in str(model.requests[-1].messages)
    assert bot.texts.count(answer) == 1


async def test_a_long_reply_is_split_and_waits_out_a_429(gateway, bot, model):
    await gateway.bind()
    lines = [f"{number:04} 😀😀😀😀" for number in range(bot.limit // 11)]
    model.script(Reply("\n".join(["```text", *lines, "```"]), chunk=2000, gate=(gate := Gate())))
    bot.faults.append(429)
    bot.say("Count")
    bot.until(lambda: bot.typing)
    gate.release()
    bot.reads(lines[-1])
    assert (len(bot.posts), bot.refused_sends) == (2, 1)
    assert all(text.startswith("```text\n") and text.endswith("\n```") for text in bot.texts)
    assert [line for text in bot.texts for line in text.splitlines()[1:-1]] == lines


async def test_a_dropped_connection_loses_nothing(gateway, bot, model):
    await gateway.bind()
    model.script(Reply("Still here.", gate=(gate := Gate())))
    bot.faults.append("drop")
    if bot.platform != "kakao":
        bot.drop_connection()
    bot.say("Hello?")
    gate.release()
    if bot.platform == "kakao":
        await gateway.binding(lambda binding: binding.problem == kakao.CALLBACK_FAILED)
        bot.say(kakao.MORE)
    bot.reads("Still here.")
    assert (bot.texts, bot.refused_sends) == (["Still here."], 1)
    assert bot.connections == (0 if bot.platform == "kakao" else 2)
    await gateway.binding(lambda binding: (binding.status, binding.problem) == ("connected", None))


async def test_only_the_bound_user_can_approve(gateway, bot, model, client, agent_id):
    async def triggers():
        return (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers

    await gateway.bind(audience="trusted")
    model.script(Reply(calls=[write("~/triggers/watch", TRIGGER)]), "It is set.")
    bot.say("Set a trigger")
    question = bot.question()
    approve, shown = question.buttons["Approve"], bot.reads("~/triggers/watch")
    assert TRIGGER in shown.text.replace("⟨U+0060⟩", "`")
    assert not shown.pings
    assert bot.press(question, approve, user=bot.member) == asking.NOT_YOURS
    assert await triggers() == []
    bot.press(question, approve)
    bot.reads("It is set.")
    assert [trigger.name for trigger in await triggers()] == ["watch"]
    assert bot.press(question, approve) == asking.TOO_LATE
    if bot.platform != "kakao":
        bot.until(lambda: (question.text, question.buttons) == ("Approved.", {}))


async def test_a_wrong_credential_fails_with_a_reason_until_it_is_corrected(gateway, bot):
    gateway.give(bot.credential | {"token": "9:wrong-secret-for-this-bot"})
    if bot.platform == "kakao":
        await gateway.bind()
        assert bot.call_skill(bot.message("Hi", bot.owner, bot.channel, False), bot.token).status_code == 401
    else:
        binding = await gateway.bind(until="failed")
        assert "rejected the credential" in binding.problem
        assert "secret" not in str(binding)
    gateway.give(bot.credential)
    assert (await gateway.bind()).problem is None
