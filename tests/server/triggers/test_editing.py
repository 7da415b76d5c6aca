from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from seed_agents.server.triggers.editing import MOST_TRIGGERS
from tests.support.agents_server import refusal, session_reaches, watching
from tests.support.triggers import HOURLY, WEBHOOK, Trigger, creating, hinted, scheduled, weekly

ID = KeyPair(bytes(32)).account_id


async def test_every_source_is_stored_tidied(client, agent_id):
    link = f" https://seed.example/hm/{ID}/notes?v=bafy\n"
    notes = f"hm://{ID}/notes"
    for given, stored in [
        (
            scheduled(**weekly(" 8:15", "america/new york", [3, 1, 3])),
            scheduled(**weekly("08:15", "America/New_York", [1, 3])),
        ),
        (
            {"type": "user-mention", "mentionedAccount": f"@{ID}"},
            {"type": "user-mention", "mentionedAccounts": [ID]},
        ),
        (
            {"type": "document-comment", "resource": link, "author": f"hm://{ID}"},
            {"type": "document-comment", "resource": notes, "author": ID},
        ),
        (
            {"type": "site-update", "resourcePrefix": link, "eventTypes": ["Comment", "comment"]},
            {"type": "site-update", "resourcePrefix": notes, "eventTypes": ["comment"]},
        ),
        (
            {"type": "run-completed", "titleMatch": " ", "status": "Failed"},
            {"type": "run-completed", "status": "failed"},
        ),
    ]:
        trigger = await Trigger.create(client, agent_id, given)
        assert (await trigger.get()).trigger.source.to_wire() == stored
    assert trigger.info.prompt[0].block.text == "Check the list."


async def test_what_is_wrong_is_named(client, agent_id):
    for fields, words in [
        ({"name": " "}, "name must not be blank"),
        ({"name": None, "source": None}, "a name and a source"),
        ({"prompt": " \n"}, "needs a prompt"),
        ({"prompt": "x" * 65_537}, "64 KiB"),
        ({"source": {"type": "activity"}}, "type must be one of"),
        ({"source": {"type": "schedule"}}, "needs a schedule"),
        ({"source": scheduled(**HOURLY | {"every": 0})}, "from 1 to 8,784"),
        ({"source": scheduled(**HOURLY | {"every": 2**53})}, "from 1 to 8,784"),
        ({"source": scheduled(**HOURLY | {"unit": "seconds"})}, "minutes, hours"),
        ({"source": scheduled(**weekly("24:00"))}, "23:59"),
        ({"source": scheduled(**weekly("08:00", days=[]))}, "at least one day"),
        ({"source": scheduled(**weekly("08:00", days=[7]))}, "Sunday"),
        *(
            ({"source": scheduled(**weekly("08:00", zone))}, "Europe/Berlin")
            for zone in ("+02:00", "localtime", "Europe", "")
        ),
        ({"source": scheduled(kind="once", runAt=1_900_000_000)}, "milliseconds"),
        ({"source": {"type": "user-mention", "mentionedAccounts": []}}, "at least one"),
        ({"source": {"type": "user-mention", "mentionedAccounts": list(map(str, range(33)))}}, "at most 32"),
        ({"source": {"type": "document-comment", "resource": "notes"}}, "hm://"),
        ({"source": {"type": "run-completed", "status": "running"}}, "status must be"),
        ({"source": {"type": "run-completed", "agentId": "nobody"}}, "no agent"),
        ({"continuation": {"kind": "wake"}}, "signal"),
        ({"continuation": {"kind": "tool", "tool": "read", "input": "x" * 70_000}}, "64 KiB"),
        ({"continuation": {"kind": "tool", "tool": "read", "onFailure": "retry"}}, "none, thread"),
        ({"continuation": {"kind": "script", "script": "export default ("}}, "script cannot run"),
    ]:
        refused = await refusal(client, creating(agent_id, **fields))
        assert refused.status == 400 and words in refused.message, (fields, refused.message)
    assert (await client.send(a.ListAgentTriggers(agent_id=agent_id))).triggers == []


async def test_a_patch_changes_only_what_it_names(client, model, agent_id):
    trigger = await Trigger.create(client, agent_id, prompt="* Keep   _this_ wording.")
    changed = await trigger.update(name="Other", prompt=[node.to_wire() for node in trigger.info.prompt])
    assert (changed.name, changed.source.type, changed.enabled) == ("Other", "webhook", True)
    await trigger.post({})
    await session_reaches(client, (await trigger.get()).sessions[0].id, status="idle")
    assert model.turns[0].messages[-1]["content"].startswith("* Keep   _this_ wording.")

    timed = await Trigger.create(client, agent_id, scheduled(**HOURLY))
    for patch in (
        trigger.patching(source=scheduled(**HOURLY)),
        timed.patching(source=WEBHOOK),
        timed.patching(),
    ):
        assert (await refusal(client, patch)).status == 400


async def test_changes_are_hinted_and_a_deleted_triggers_chats_stay(client, agent_id):
    async with watching(client, f"agents/{agent_id}") as watch:
        trigger = await Trigger.create(client, agent_id)
        await trigger.post({})
        [session] = (await trigger.get()).sessions
        await client.send(a.DeleteAgentTrigger(trigger_id=trigger.id))
        for reason in ("trigger-created", "trigger-updated", "trigger-deleted"):
            await hinted(watch, reason)
    assert (
        await session_reaches(client, session.id, status="idle")
    ).started_by_trigger.trigger_name == "Watering"
    assert (await client.send(a.GetSession(session_id=session.id))).trigger_context is None


async def test_a_deleted_chat_leaves_its_firing_and_a_deleted_agent_nothing(client, agent_id):
    trigger = await Trigger.create(client, agent_id)
    await trigger.post({}, "k")
    await client.send(a.DeleteSession(session_id=(await trigger.get()).sessions[0].id))
    assert [firing.session_id for firing in (await trigger.get()).firings] == [None]
    assert (await trigger.post({}, "k")).json()["duplicate"]
    await client.send(a.DeleteAgent(agent_id=agent_id))
    assert (await trigger.post({})).status_code == 401
    assert (await refusal(client, a.GetAgentTrigger(trigger_id=trigger.id))).status == 404


async def test_an_agent_has_only_so_many(client, agent_id):
    for _ in range(MOST_TRIGGERS):
        await client.send(creating(agent_id))
    assert f"at most {MOST_TRIGGERS}" in (await refusal(client, creating(agent_id))).message
