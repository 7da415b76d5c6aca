import asyncio

from seed_agents.protocol import actions as a
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.signing import now_ms
from tests.support.agents_server import create_agent
from tests.support.identities import mention, mentionable
from tests.support.scripts import ScriptRun
from tests.support.triggers import Trigger

SILENT = {"kind": "wake", "signal": "nobody"}
"""A firing that calls no model."""
DAY_MS = 86_400_000


def polls(seed_site):
    return sum(path == "/api/ListEvents" for _, path, _ in seed_site.requests)


async def summaries_up_to(trigger, last):
    """Events are handled in order, so all before the one that `last` is part of have had their turn."""
    reply = await trigger.until(lambda reply: any(last in each.activity_summary for each in reply.firings))
    return sorted(each.activity_summary for each in reply.firings)


def backdate(seed_site):
    for blob in seed_site.store.signed.values():
        blob["ts"] -= DAY_MS
        blob["observed"] -= DAY_MS


async def test_the_feed_is_read_only_while_something_waits_for_it(client, model, agent_id, seed_site, page):
    source = {"type": "document-comment", "resource": str(page)}
    trigger = await Trigger.create(client, agent_id, source, enabled=False, continuation=SILENT)
    await asyncio.sleep(0.3)
    assert polls(seed_site) == 0

    await trigger.update(enabled=True)
    seed_site.publish_comment(KeyPair.generate(), page, "Hello")
    await trigger.fired("no-listener")
    await trigger.update(enabled=False)
    await asyncio.sleep(0.3)
    so_far = polls(seed_site)
    await asyncio.sleep(0.3)
    assert polls(seed_site) == so_far


async def test_each_source_fires_once_for_what_it_names(client, model, seed_site, stranger):
    host, last = seed_site.publish_account("Host"), seed_site.publish_account("Last")
    notes = seed_site.publish_document(host, "/notes", "Pears.", name="Notes")
    beside = seed_site.publish_document(host, "/notes-2", "Plums.", name="Beside")
    key, mentions = await mentionable(client, model)
    await mentions.update(enabled=False)
    seed_site.publish_comment(stranger, notes, f"Before it listened {mention(key)}")
    backdate(seed_site)
    await mentions.update(enabled=True, continuation=SILENT)

    async def watching(**source):
        return await Trigger.create(client, mentions.info.agent_id, source, continuation=SILENT)

    comments = await watching(type="document-comment", resource=str(notes))
    by_last = await watching(type="document-comment", resource=str(notes), author=last.account_id)
    updates = await watching(type="site-update", resourcePrefix=str(notes))
    edits = await watching(type="site-update", resourcePrefix=str(notes), eventTypes=["doc-update"])

    seed_site.publish_comment(key, notes, f"Its own comment, {mention(key)}")
    seed_site.publish_comment(stranger, beside, f"Twice {mention(key)} {mention(key)}")
    seed_site.publish_comment(
        stranger, beside, f"[A link](hm://{key.account_id}) and <hm://{key.account_id}/x>"
    )
    # It arrives late, and claims an old time.
    seed_site.publish_comment(stranger, notes, "No mention", ts=now_ms() - DAY_MS)
    seed_site.publish_document(host, "/notes/spring", f"Ask {mention(key)}", name="Spring")
    seed_site.publish_comment(last, notes, mention(key))

    assert await summaries_up_to(mentions, "Last") == [
        "Host mentioned the account in “Spring”",
        "Last mentioned the account in a comment on “Notes”",
        "Passer-by mentioned the account in a comment on “Beside”",
    ]
    on_notes = ["Last commented on “Notes”", "Passer-by commented on “Notes”"]
    assert await summaries_up_to(comments, "Last") == on_notes
    assert await summaries_up_to(by_last, "Last") == on_notes[:1]
    assert await summaries_up_to(updates, "Last") == ["Host edited “Spring”", *on_notes]
    assert await summaries_up_to(edits, "Host") == ["Host edited “Spring”"]


async def test_a_backlog_of_several_pages_fires_once_after_an_outage_and_a_crash(
    server, client, model, seed_site, page, stranger
):
    key, trigger = await mentionable(client, model)
    await trigger.update(continuation=SILENT)
    # A time far ahead must not become the position.
    seed_site.publish_comment(seed_site.publish_account("Early"), page, mention(key), ts=now_ms() + DAY_MS)
    await trigger.fired("no-listener")

    with seed_site.off():
        failing = await trigger.until(lambda reply: reply.trigger.last_error)
        assert seed_site.url in failing.trigger.last_error
        server.kill()
    seed_site.publish_comment(seed_site.publish_account("Buried"), page, mention(key))
    for number in range(110):
        seed_site.publish_comment(stranger, page, f"Chatter {number}")
    server.start()
    await summaries_up_to(trigger, "Buried")

    seed_site.publish_comment(seed_site.publish_account("Last"), page, mention(key))
    assert [each.split()[0] for each in await summaries_up_to(trigger, "Last")] == ["Buried", "Early", "Last"]


async def test_the_error_of_a_dead_site_goes_when_it_is_back(client, model, seed_site):
    with seed_site.off():
        _, trigger = await mentionable(client, model)
        await trigger.until(lambda reply: reply.trigger.last_error)
    assert (await trigger.until(lambda reply: not reply.trigger.last_error)).firings == []


async def test_a_script_waits_for_activity_across_a_crash(
    server, client, model, session_id, seed_site, page, stranger
):
    match = {"eventType": "comment", "resource": page.on_site(seed_site.url), "author": stranger.account_id}
    body = f"const next = () => ctx.waitForEvent({match}); return [await next(), await next()]"
    run = await ScriptRun(client, session_id).start(model, body)
    await run.parked(reason="event")
    server.kill()
    seed_site.publish_comment(KeyPair.generate(), page, "By someone else")
    seed_site.publish_comment(stranger, page, "**One**")
    server.start()
    await run.journals(kind="wait", callSeq=2)
    seed_site.publish_comment(stranger, page, "Two")

    heard = [(each["source"], each["payload"]["text"].strip()) for each in await run.output()]
    assert heard == [("activity", "**One**"), ("activity", "Two")]


async def test_strangers_are_limited_by_the_hour_and_anyone_by_the_thread(
    server, model, seed_site, page, stranger
):
    owner = seed_site.publish_account("Owner")
    async with server.client(owner) as client:
        source = {"type": "document-comment", "resource": str(page)}
        agent_id = await create_agent(client, model)
        trigger = await Trigger.create(client, agent_id, source, continuation=SILENT)

        async def skipped(why):
            await trigger.until(lambda reply: why in (reply.trigger.last_error or ""))

        for number in range(11):
            seed_site.publish_comment(stranger, page, f"Again {number}")
        await skipped("One stranger can set a trigger off 10 times an hour")
        assert len((await trigger.get()).firings) == 10

        parent = None
        for number in range(26):
            parent = seed_site.publish_comment(owner, page, f"And {number}", reply_to=parent)
        await skipped("25 times in a thread")

        for _ in range(51):
            seed_site.publish_comment(KeyPair.generate(), page, "A crowd")
        await skipped("Strangers can set a trigger off 60 times an hour")
        await client.send(a.DeleteAgent(agent_id=agent_id))
