import pytest

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import to_blocks, to_markdown
from seed_agents.protocol import actions as a
from seed_agents.protocol.blocks import Annotation
from tests.support.agents_server import (
    create_session,
    definition,
    log_of,
    message,
    refusal,
)
from tests.support.model_server import Reply, ToolCall
from tests.support.sharing import share
from tests.support.tool_calls import attach, picture, read, write

TEXT = "# Beds\n\nSow 🌱 **early**.\n\nWater well.\n\n| Bed | Crop |\n| --- | --- |\n| North | Kale |"


def ids_by_text(document):
    return {node.block.text: node.block.id for node in walk(document.content) if node.block.text}


def last_ops(seed_site):
    return seed_site.store.signed[seed_site.batches[-1][0]]["body"]["ops"]


async def test_a_document_is_created_once(ok, refused, seed_site, key, home):
    made = await ok(write(f"{home}/plan", TEXT, name="Plan", metadata={"bed": {"count": 2}}))
    stored = seed_site.document(f"{home}/plan")
    assert (stored.metadata, to_markdown(stored.content)) == ({"name": "Plan", "bed": {"count": 2}}, TEXT)
    assert (made["command"], made["version"], made["url"]) == (
        "document.create",
        stored.version,
        f"{seed_site.url}/hm/{key.account_id}/plan",
    )
    assert made["signer"] == {"publicKey": key.account_id, "profileName": "Scribe"}
    assert 'use the action "update"' in await refused(write(f"{home}/plan", "Other", name="Plan"))
    await ok(write(home, "Welcome", name="Scribe"))
    assert seed_site.document(home).genesis != stored.genesis


@pytest.mark.parametrize("from_reading", [True, False])
async def test_an_update_keeps_ids_and_sends_only_what_changed(ok, seed_site, key, from_reading):
    content = to_blocks(TEXT)
    colour = Annotation(type="TextColor", starts=[0], ends=[5], attributes={"value": "blue"})
    content[0].children[1].block.annotations.append(colour)
    page = seed_site.publish_document(key, "/plan", content, name="Plan", status="open")
    before = seed_site.document(page)
    source = (await ok(read(str(page))))["markdown"] if from_reading else TEXT

    await ok(
        write(str(page), source.replace("Kale", "Leeks").replace("Sow 🌱", "Sow 🌱 very"), action="update")
    )
    after, ids = seed_site.document(page), ids_by_text(before)
    assert [node.block.id for node in walk(after.content)] == [node.block.id for node in walk(before.content)]
    assert [op["block"]["id"] for op in last_ops(seed_site)] == [ids["Sow 🌱 early."], ids["Kale"]]
    assert after.content[0].children[1].block.annotations[0].attributes == {"value": "blue"}

    again = await ok(write(str(page), (await ok(read(str(page))))["markdown"], action="update", name="Plan"))
    assert again["unchanged"] and seed_site.document(page).version == after.version


async def test_one_block_or_only_the_metadata_is_updated(ok, seed_site, key):
    page = seed_site.publish_document(key, "/plan", "One\n\nTwo\n\nThree", name="Plan", status="open")
    ids = ids_by_text(seed_site.document(page))
    await ok(write(f"{page}#{ids['Two']}", "Second\n\nAnd a half", action="update"))
    await ok(write(str(page), "", action="update", name="Scheme", metadata={"status": None}))
    stored = seed_site.document(page)
    assert to_markdown(stored.content) == "One\n\nSecond\n\nAnd a half\n\nThree"
    assert (ids_by_text(stored)["Second"], stored.metadata) == (
        ids["Two"],
        {"name": "Scheme", "status": None},
    )


async def test_a_newer_version_is_not_overwritten(ok, refused, seed_site, key):
    page = seed_site.publish_document(key, "/plan", "First", name="Plan")
    first = (await ok(read(str(page))))["version"]
    seed_site.publish_document(key, "/plan", "Edited by hand")
    await ok(write(str(page), action="update", metadata={"status": "open"}))
    assert "has changed since" in await refused(write(str(page), "Mine", action="update"))

    await ok(read(str(page)))
    assert "has changed since" in await refused(write(str(page), "Mine", action="update", version=first))
    assert "has changed since" in await refused(write(f"{page}?v={first}", "Mine", action="update"))
    for text in ("Mine", "Mine again"):
        await ok(write(str(page), text, action="update"))
    assert to_markdown(seed_site.document(page).content) == "Mine again"


async def test_move_fork_redirect_and_delete(ok, refused, seed_site, key, home, ada):
    plan = seed_site.publish_document(key, "/plan", TEXT, name="Plan")
    seed_site.publish_document(key, "/plan/beds", name="Beds")
    theirs = seed_site.publish_document(ada, "/orchard", "Pears", name="Orchard")
    version = seed_site.document(plan).version

    moved = await ok(write(str(plan), action="move", toPath="archive/plan/"))
    assert "1 document under it did not move" in moved["message"]
    found = await ok(read(str(plan)))
    assert (found["id"], found["version"]) == (f"{home}/archive/plan", version)
    assert f"redirects to {found['id']}" in await refused(write(str(plan), "x", action="update"))
    assert "loop" in await refused(write(found["id"], action="redirect", toUrl=str(plan)))
    assert "already" in await refused(write(found["id"], action="move", toPath="/plan/beds"))
    await ok(write(found["id"], action="move", toPath="/plan"))
    assert seed_site.document(plan).version == version

    await ok(write(f"{home}/mine", action="fork", fromUrl=theirs.on_site(seed_site.url)))
    await ok(write(f"{home}/mine", "Plums", action="update"))
    assert [to_markdown(seed_site.document(each).content) for each in (theirs, f"{home}/mine")] == [
        "Pears",
        "Plums",
    ]

    await ok(write(f"{home}/short", action="redirect", toUrl=str(theirs)))
    assert (await ok(read(f"{home}/short")))["id"] == str(theirs)
    for path in ("short", "mine"):
        await ok(write(f"{home}/{path}", delete=True))
        assert "was deleted" in await refused(read(f"{home}/{path}"))
    await ok(write(f"{home}/mine", "Anew", name="Mine"))
    assert to_markdown(seed_site.document(f"{home}/mine").content) == "Anew"


async def test_another_s_space_needs_a_capability(ok, refused, seed_site, key, ada):
    page = seed_site.publish_document(ada, "/team/plan", "Old", name="Plan")
    outside = seed_site.publish_document(ada, "/teamwork", "Old", name="Other")
    assert "may not write" in await refused(write(str(page), "New", action="update"))
    seed_site.allow(ada, key, "/team")
    await ok(write(str(page), "New", action="update"))
    assert to_markdown(seed_site.document(page).content) == "New"
    assert "may not write" in await refused(write(str(outside), action="delete"))
    assert "may not write" in await refused(write(str(page), action="move", toPath="/elsewhere"))


async def test_comments_are_threaded_edited_and_deleted(ok, refused, seed_site, key, ada):
    page = seed_site.publish_document(ada, "/orchard", "Pears", name="Orchard")
    root = await ok(write(str(page), f"Which pears, <hm://{ada.account_id}>?", action="comment"))
    answer = seed_site.publish_comment(ada, page, "Comice", reply_to=seed_site.comments(page)[0])
    reply = await ok(write(str(page), "Thanks", action="comment", replyTo=answer.id))
    assert reply["url"] == f"{page.on_site(seed_site.url)}/:comments/{reply['commentId']}"

    await ok(write(reply["id"], "Thank you", action="update"))
    stored = seed_site.comments(page)[-1]
    assert (stored.author, to_markdown(stored.content)) == (key.account_id, "Thank you")
    assert (stored.id, stored.reply_parent, stored.thread_root) == (
        reply["commentId"],
        answer.id,
        root["commentId"],
    )
    assert "only your own" in await refused(write(str(answer.hm), action="delete"))
    await ok(write(str(page), action="comment.delete", input={"commentId": reply["commentId"]}))
    assert [each.id for each in seed_site.comments(page)] == [root["commentId"], answer.id]


async def test_a_comment_goes_to_its_target(ok, seed_site, key, home, ada):
    page = seed_site.publish_document(ada, "/orchard", "Pears", name="Orchard")
    await ok(write(home, "Ripe?", action="comment", target=page.on_site(seed_site.url)))
    assert [each.author for each in seed_site.comments(page)] == [key.account_id]


async def test_files_and_the_profile(ok, client, agent_id, session_id, seed_site, key, home):
    large = bytes(range(256)) * 30_000 + key.principal
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="plans/big.bin", content=large))
    by_verb = await ok(write("ipfs://", fromPath="~/memory/plans/big.bin"))
    action = a.UploadAgentMemoryFileToIpfs(agent_id=agent_id, path="plans/big.bin")
    by_button = await client.send(action)
    assert (by_button.url, by_button.size) == (by_verb["url"], len(large))
    assert seed_site.store.file(by_button.cid) == large
    with seed_site.off():
        assert "cannot be reached" in (await refusal(client, action)).message

    attachment = await attach(client, session_id, "me.png", picture())
    icon = (await ok(write("ipfs://", fromAttachment=attachment.id)))["url"]
    seed_site.publish_account("Scribe", key, description="Writes things down.")
    await ok(write(f"{home}/:profile", action="update", input={"icon": icon}))
    assert seed_site.profile(key.account_id) == {
        "name": "Scribe",
        "summary": "Writes things down.",
        "icon": icon,
    }


async def test_a_dry_run_changes_nothing(ok, refused, seed_site, home):
    before = len(seed_site.batches)
    tried = await ok(ToolCall("write", write(f"{home}/plan", TEXT, name="Plan").arguments | {"dryRun": True}))
    assert (tried["dryRun"], len(seed_site.batches)) == (True, before)
    dry_save = ToolCall("write", {"address": "~/memory/a.md", "content": "x", "dryRun": True})
    assert "only for hm://" in await refused(dry_save)
    assert (await ok(read("~/memory/")))["entries"] == []


async def test_mistakes_are_named_and_publish_nothing(ok, refused, seed_site, key, home):
    page = str(seed_site.publish_document(key, "/plan", "Text", name="Plan"))
    seed_site.publish_document(key, "", name="Home")
    mistakes = [
        (write(f"{home}/new", "Text"), "options.name"),
        (write(f"{home}/my plan", "Text", name="Plan"), "letters, digits and hyphens"),
        (write(f"{home}/new", "x" * 300_000, name="Big"), "256 KiB"),
        (write(f"{home}/new", name="New", metadata={"tags": ["a"]}), "tags is ['a']"),
        (write(f"{home}/new", f"[See]({home}/nothing)", name="New"), f"Nothing is at {home}/nothing"),
        (write(f"{home}/new", "![Me](~/memory/me.png)", name="New"), "writing to ipfs://"),
        (write(f"{home}/new", name="New", fromPath="~/memory/new.md"), "Read the file"),
        (write(f"{home}/new", "Text", action="update"), "was not found"),
        (write(page, " ", action="update"), "Give the new content"),
        (write(page, action="comment"), "comment's text"),
        (write(page, "Hi", replyTo=page), "a comment's id"),
        (write(page, action="move"), "options.toPath"),
        (write(page, action="sing"), "does not apply"),
        (write(page, action="delete", target=f"{home}/other"), "only for a new comment"),
        *(
            (write("hm://", action=action), f"does not support “{action}”")
            for action in ("draft.create", "contact.create", "capability.grant", "profile.alias")
        ),
        (write(f"{page}/:comments", action="document.delete"), "does not apply"),
        (write(f"{page}#block", action="delete"), "whole document"),
        (write(home, action="delete"), "home document"),
        (write(page, "Hi", action="comment", signer={"profileName": "Ada"}), "cannot sign as"),
    ]
    for mistake, said in mistakes:
        assert said in await refused(mistake)
    await ok(write(f"{home}/new", f"[See]({home}/nothing)", name="New", skipLinkCheck=True))


async def test_publishing_needs_the_grant(refused, client, model, agent_id, home):
    agent = (await client.send(a.GetAgent(agent_id=agent_id))).agent
    without = definition(model.name, tools=["search"], signing_keys=agent.definition.signing_keys)
    await client.send(a.UpdateAgent(agent_id=agent_id, definition=without))
    for attempt in (write(f"{home}/plan", "Text", name="Plan"), write("ipfs://", fromPath="a.md")):
        assert "needs the “publish” grant" in await refused(attempt)


async def test_a_visitor_reads_but_neither_publishes_nor_saves(
    server, client, model, agent_id, seed_site, home, ada
):
    file = seed_site.publish_file(b"Open to all")
    page = seed_site.publish_document(ada, "/files", f"[Notes]({file})")
    calls = [write(f"{home}/plan", "Text", name="Plan"), write(str(page), "Hi", action="comment"), read(file)]
    model.script(Reply(calls=calls, chunk=1000), "Done.")
    async with server.client() as visitor:
        await share(client, agent_id, visitor, "visitor")
        await visitor.send(message(session_id := await create_session(visitor, agent_id), "Go"))
        *writes, reading = [each for each in await log_of(visitor, session_id) if each.type == "tool_result"]
    assert all("public visitor" in each.error for each in writes)
    assert (seed_site.document(f"{home}/plan"), seed_site.comments(page)) == (None, [])
    assert reading.output["content"] == "Open to all"
    assert (await client.send(a.ListAgentMemory(agent_id=agent_id))).entries == []
