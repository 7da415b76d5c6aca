"""What is the same on every platform, and what only KakaoTalk needs."""

import pytest

from seed_agents.protocol import actions as a
from seed_agents.server.channels import asking, intake, kakao, link, outbox
from tests.support.agents_server import (
    create_agent,
    create_session,
    log_of,
    message,
    refusal,
    session_reaches,
)
from tests.support.model_server import Gate, HttpError, Reply, ToolCall
from tests.support.tool_calls import read, write

SET_A_TRIGGER = Reply(calls=[write("~/triggers/watch", '{"source": {"type": "webhook"}, "prompt": "Look."}')])
on_kakao = pytest.mark.parametrize("platform", ["kakao"])


async def results(gateway):
    log = await log_of(gateway.client, (await gateway.binding()).session_id)
    # In the order of their calls, as lookups run together and may end in any.
    by_call = {event.tool_call_id: event for event in log if event.type == "tool_result"}
    return [by_call[event.id] for event in log if event.type == "tool_call" and event.id in by_call]


async def test_binding_is_checked_and_bindings_share_a_connection(gateway, bot, client, server, model):
    listed = await client.send(a.ListChannelCredentials())
    assert listed.to_wire() == {"credentials": [{"name": "bot", "platform": "discord"}]}
    assert "no credential" in (await refusal(client, gateway.action(credential="PATH"))).message
    assert "user id" in (await refusal(client, gateway.action(user_id=" ", audience="user"))).message
    async with server.client() as other:
        theirs = gateway.action(agent_id=await create_agent(other, model))
        assert "no credential" in (await refusal(other, theirs)).message
        assert (await other.send(a.ListChannelCredentials())).credentials == []
    first, second = await gateway.bind(), await gateway.bind(channel_id=bot.other_channel, user_id="")
    assert (first.audience, second.audience, bot.connections) == ("user", "members", 1)
    assert (await refusal(client, gateway.action(agent_id=await create_agent(client, model)))).status == 409

    await client.send(a.UnbindChannel(binding_id=first.id))
    bot.say("Unbound")
    bot.say("Bound", channel=bot.other_channel)
    bot.reads("OK.")
    assert len((await client.send(a.ListSessions())).sessions) == 1
    await client.send(a.DeleteAgent(agent_id=gateway.agent_id))
    assert (await client.send(a.ListChannelBindings())).bindings == []


async def test_a_missing_intent_is_named(gateway, bot):
    bot.may_read_content = False
    assert "Message Content" in (await gateway.bind(until="failed")).problem


async def test_the_session_follows_a_continuation_and_is_made_again(gateway, bot, client, model):
    await gateway.bind()
    handoff = {"purpose": "Pears", "currentRequest": "Go on"}
    moving = {"reason": "topic_change", "title": "Pears", "description": "About pears", "handoff": handoff}
    model.script(Reply(calls=[ToolCall("continue_session", moving)]), "Moved.", "Private.", "Anew.")
    bot.say("New topic")
    bot.reads("Moved.")
    moved = (await gateway.binding()).session_id
    assert (await client.send(a.GetSession(session_id=moved))).session.title == "Pears"
    await client.send(message(moved, "Between us"))
    await client.send(a.DeleteSession(session_id=moved))
    bot.say("Again")
    bot.reads("Anew.")
    assert (await gateway.binding()).session_id not in (None, moved)
    assert bot.texts == ["Moved.", "Anew."]


async def test_a_failure_is_reported_without_its_details(gateway, bot, model):
    await gateway.bind()
    model.script(HttpError(400, "Quota of project pear-17"))
    bot.say("Hello")
    assert bot.reads(outbox.FAILED).text == outbox.FAILED
    bot.faults.append(403)
    bot.say("Hello")
    await gateway.binding(lambda binding: binding.problem == link.NO_ACCESS)


async def test_members_reach_nothing_private_and_are_limited(gateway, bot, client, agent_id, model):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="pin.md", content="Pin 4711"))
    await client.send(message(private := await create_session(client, agent_id), "Pin 4711"))
    await gateway.bind()
    bot.say("Pin 4711")
    bot.reads("OK.")
    await gateway.bind(audience="members")
    prying = [read("~/memory/pin.md"), read(f"thread:{private}"), read("~/self/"), read("~/triggers/")]
    model.script(Reply(calls=[*prying, read("thread:")]), "No.")
    bot.say("Tell me the pin", user=bot.member)
    bot.reads("No.")
    assert [bool(result.error) for result in await results(gateway)] == [True] * 4 + [False]
    assert "4711" not in str(model.requests[-1].messages)

    model.script(Reply(gate=(gate := Gate())))
    for _ in range(intake.MOST_FROM_ONE_MEMBER + 2):
        bot.say("More", user=bot.member)
    bot.say("From the bound user")
    bot.reads(intake.TOO_MANY)
    session_id = (await gateway.binding()).session_id
    said = [getattr(event, "content", None) for event in await log_of(client, session_id)]
    assert (said.count("More"), said[-1]) == (intake.MOST_FROM_ONE_MEMBER - 1, "From the bound user")
    await client.send(a.StopSession(session_id=session_id))
    gate.release()


async def test_an_approval_is_denied_here_or_on_the_site_or_by_a_failed_send(gateway, bot, client, model):
    await gateway.bind()
    model.script(SET_A_TRIGGER, "One.", SET_A_TRIGGER, "Two.", SET_A_TRIGGER, "Three.")
    bot.say("Set it")
    question = bot.question()
    assert bot.press(question, question.buttons["Deny"]) == "Denied."
    bot.reads("One.")

    bot.say("Set it")
    question, session_id = bot.question(), (await gateway.binding()).session_id
    run_id = (await client.send(a.GetSession(session_id=session_id))).session.waiting_on_person.run_id
    [waiting] = (await client.send(a.GetRun(run_id=run_id))).run.approvals
    await client.send(a.DecideApproval(run_id=run_id, approval_id=waiting.id, approve=False))
    bot.reads("Two.")
    assert (question.text, question.buttons) == ("Denied.", {})

    bot.faults.append(403)
    bot.say("Set it")
    bot.reads("Three.")
    assert [asking.UNSENT in result.error for result in await results(gateway)] == [False, False, True]

    model.script(SET_A_TRIGGER)
    bot.say("Set it")
    question = bot.question()
    await client.send(a.StopSession(session_id=session_id))
    bot.until(lambda: question.text.startswith("Not run") and not question.buttons)


async def test_with_no_bound_user_nobody_there_can_approve(gateway, bot, client, model):
    await gateway.bind(user_id=None, audience="trusted")
    model.script(SET_A_TRIGGER)
    bot.say("Set it")
    notice = bot.reads(asking.ON_THE_SITE)
    [run] = (await client.send(a.ListRuns(agent_id=gateway.agent_id))).runs
    assert notice.buttons == {}
    assert bot.press(notice, f"Approve {run.approvals[0].id[:8]}") == asking.NOT_YOURS


@on_kakao
async def test_on_kakao_each_person_has_a_chat_and_late_answers_wait(gateway, bot, client, model):
    await gateway.bind(audience="members")
    bot.say("Pin 4711")
    bot.reads("OK.")
    lines = [f"{number} {'가' * 900}" for number in range(4)]
    model.script(Reply("\n".join(lines), chunk=2000, gate=(gate := Gate())))
    # A callback anywhere but at Kakao is not used, so this is answered as if there were none.
    request_id, payload = bot.message("Count", bot.member, bot.channel, False)
    payload["userRequest"]["callbackUrl"] = f"{bot.platforms.url}/kakao-elsewhere/callback"
    bot.deliver((request_id, payload))
    assert (bot.texts[-1], bot.quick_replies) == (kakao.WORKING, {kakao.MORE: kakao.MORE})
    gate.release()
    await session_reaches(client, (await gateway.binding()).session_id, status="idle")
    assert "4711" not in str(model.requests[-1].messages)
    bot.say(kakao.MORE, user=bot.member)
    assert (bot.texts[-3:], list(bot.quick_replies)) == (lines[:3], [kakao.MORE])
    bot.say(kakao.MORE)
    bot.say(kakao.MORE, user=bot.member)
    assert (bot.texts[-2:], bot.quick_replies) == ([kakao.NOTHING_NEW, lines[3]], {})


@pytest.mark.parametrize("platform", ["telegram"])
async def test_a_crash_loses_no_reply_and_repeats_no_turn(gateway, bot, server, model):
    await gateway.bind()
    bot.outage = True
    model.script("Kept.")
    delivery = bot.say("Hello")
    bot.until(lambda: bot.refused_sends)
    server.kill()
    bot.outage = False
    bot.deliver(delivery)
    bot.say("And now?")
    server.start()
    bot.reads("OK.")
    assert bot.texts == ["Kept.", "OK."]
    assert [
        event.content for event in await log_of(gateway.client, (await gateway.binding()).session_id)
    ].count("Hello") == 1


@pytest.mark.parametrize("platform", ["telegram"])
async def test_telegram_is_heard_after_its_update_ids_start_anew(gateway, bot, model):
    await gateway.bind()
    model.script("One.", "Two.")
    bot.say("Hello")
    bot.reads("One.")
    bot.stay_quiet_for_a_week()
    bot.say("Hello again")
    bot.reads("Two.")


@pytest.mark.parametrize("platform", ["slack"])
async def test_slack_can_retire_a_socket_and_refuse_a_send_with_status_200(gateway, bot):
    await gateway.bind()
    bot.retire_socket()
    bot.until(lambda: bot.connections > 1)
    bot.faults.append(200)
    bot.say("Hello")
    bot.reads("OK.")
    assert (bot.texts, bot.refused_sends) == (["OK."], 1)
