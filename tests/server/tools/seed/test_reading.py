from urllib.parse import quote

from seed_agents.hypermedia.markdown import MAX_DEPTH
from seed_agents.protocol import actions as a
from seed_agents.protocol.blocks import Block, BlockNode
from seed_agents.protocol.keys import KeyPair
from tests.support.model_server import ToolCall
from tests.support.tool_calls import call, read

TEXT = "# Beds\n\nSow 🌱 early.\n\n# Trees\n\nPrune in summer."


async def test_a_document_by_address_version_and_block(ok, refused, seed_site, ada):
    page = seed_site.publish_document(ada, "/garden/café", TEXT, name="Garden", status="open")
    first = seed_site.document(page)
    beds = first.content[0]
    seed_site.publish_document(ada, page.path, "All paved.")

    latest = await ok(read(f" hm://{ada.account_id}/garden/caf%C3%A9/\n"))
    assert (latest["id"], latest["title"], latest["metadata"]["status"]) == (str(page), "Garden", "open")
    assert latest["url"] == f"{seed_site.url}/hm/{ada.account_id}/garden/café"
    assert "All paved." in latest["markdown"]
    old = f"{page}?v={first.version}"
    assert "Prune" in (await ok(read(old)))["markdown"]
    assert "All paved." in (await ok(read(f"{old}&l")))["markdown"]
    section = (await ok(read(f"{old}#{beds.block.id}+")))["markdown"]
    assert "Sow" in section and "Prune" not in section
    assert (await ok(read(f"{old}#{beds.children[0].block.id}[4:11]")))["quoted"] == "🌱 early"
    raw = await ok(ToolCall("read", {"address": old, "format": "json"}))
    assert raw["blocks"][0]["block"]["text"] == "Beds"
    assert "has no block nowhere" in await refused(read(f"{page}#nowhere"))


async def test_the_parts_of_a_long_document_come_from_one_version(ok, seed_site, ada):
    lines = [f"Row {number} is sown." + " More." * 30 for number in range(120)]
    page = seed_site.publish_document(ada, "/long", "\n\n".join(lines), name="Long")
    first = await ok(read(str(page)))
    seed_site.publish_document(ada, "/long", "Short now.")
    second = await ok(read(str(page), offset=first["nextOffset"]))
    assert "nextOffset" not in second
    assert all(line in first["markdown"] + second["markdown"] for line in lines)


async def test_views_and_comments(ok, refused, seed_site, ada):
    page = seed_site.publish_document(ada, "/garden", TEXT, name="Garden", status="open")
    child = seed_site.publish_document(ada, "/garden/beds", name="Beds")
    seed_site.publish_document(ada, "/garden/beds/north", name="North")
    first = seed_site.publish_comment(ada, page, "Why *early*?", ts=1_700_000_000_000)
    reply = seed_site.publish_comment(ada, page, "Frost.", reply_to=first)

    assert [each["id"] for each in (await ok(read(f"{page}/:directory")))["documents"]] == [str(child)]
    assert (await ok(read(f"{page}/:attributes")))["metadata"] == {"name": "Garden", "status": "open"}
    assert (await ok(read(f"hm://{ada.account_id}/:profile")))["title"] == "Ada"
    listed = (await ok(read(f"{page}/:comments")))["comments"]
    assert [(each["authorName"], each["markdown"], each.get("replyTo")) for each in listed] == [
        ("Ada", "Why *early*?", None),
        ("Ada", "Frost.", str(first.hm)),
    ]
    for address in (str(reply.hm), f"{page}/:comments/{reply.id}"):
        found = await ok(read(address))
        assert (found["id"], found["target"]) == (str(reply.hm), str(page))
    assert "/:directory" in await refused(read(f"{page}/:songs"))
    assert "no profile" in await refused(read(f"hm://{KeyPair.generate().account_id}/:profile"))
    assert "was not found" in await refused(read(f"{page}/nothing/:directory"))


async def test_what_is_gone_says_how(ok, refused, seed_site, ada):
    home = f"hm://{ada.account_id}"
    page = seed_site.publish_document(ada, "/here", "Hello", name="Here")
    redirects = {"old": page, "a": f"{home}/b", "b": f"{home}/a", "lost": f"{home}/gone", "gone": None}
    for path, target in redirects.items():
        seed_site.remove_document(ada, f"{home}/{path}", redirect=target)

    moved = await ok(read(f"{home}/old"))
    assert (moved["id"], moved["summary"]) == (str(page), f"Read Here. It has moved to {page}.")
    assert await refused(read(f"{home}/never")) == f"{home}/never was not found on {seed_site.url}."
    assert await refused(read(f"{home}/gone")) == f"{home}/gone was deleted."
    assert await refused(read(f"{home}/lost")) == f"{home}/lost redirects to {home}/gone, which was deleted."
    assert f"redirects in a loop: {home}/a → {home}/b → {home}/a" in await refused(read(f"{home}/a"))
    with seed_site.off():
        for asking in (read(str(page)), read("activity:"), call("search", query="here")):
            assert f"The Seed site {seed_site.url} cannot be reached" in await refused(asking)


async def test_gateway_links_domains_and_a_site_s_own_pages(ok, refused, seed_site, site, ada, monkeypatch):
    page = seed_site.publish_document(ada, "/garden/café", TEXT, name="Garden")
    block = seed_site.document(page).content[1].block.id
    monkeypatch.setattr(seed_site, "registered", ada.account_id)
    monkeypatch.setitem(seed_site.domains, "ada.example", ada.account_id)
    before = len(site.requests)

    for link in (page.on_site(site.url), "hm://Ada.example/garden/café", seed_site.url + quote(page.path)):
        found = await ok(read(f"{link}#{block}"))
        assert (found["id"], found["requestedId"]) == (f"{page}#{block}", f"{link}#{block}")
    assert len(site.requests) == before
    assert (await ok(read(f"{seed_site.url}/garden/café/:comments")))["comments"] == []
    assert "no Seed account at nobody.example" in await refused(read("hm://nobody.example/garden"))


async def test_activity_is_filtered_and_paged(ok, seed_site, ada):
    page = seed_site.publish_document(ada, "/garden", TEXT, name="Garden")
    comment = seed_site.publish_comment(ada, page, "Lovely", ts=2_000_000_000_000)
    first = await ok(read("activity:", authors=[f"@{ada.account_id}"], pageSize=1))
    assert first["events"] == [
        {
            "type": "comment",
            "time": "2033-05-18T03:33:20+00:00",
            "author": ada.account_id,
            "authorName": "Ada",
            "id": str(page),
            "title": "Garden",
            "comment": str(comment.hm),
            "excerpt": "Lovely",
        }
    ]
    rest = await ok(read("activity:", authors=[ada.account_id], pageToken=first["nextPageToken"]))
    updates = await ok(read("activity:", resource=f"hm://{ada.account_id}*", eventTypes=["doc-update"]))
    assert [each["type"] for each in rest["events"]] == ["doc-update"]
    assert updates["events"] == rest["events"]


async def test_a_comment_too_deep_for_markdown_does_not_spoil_a_list(ok, seed_site, ada):
    page, content = seed_site.publish_document(ada, "/garden"), []
    for level in range(MAX_DEPTH + 2):
        content = [BlockNode(block=Block(id=str(level), type="Paragraph", text="Deep"), children=content)]
    seed_site.publish_comment(ada, page, content)
    assert (await ok(read(f"{page}/:comments")))["comments"][0]["markdown"].startswith("Deep")
    [event] = (await ok(read("activity:", resource=str(page), eventTypes=["comment"])))["events"]
    assert event["excerpt"].startswith("Deep")


async def test_search_query_and_attributes(ok, refused, seed_site, ada):
    space = ada.account_id
    pears = seed_site.publish_document(
        ada, "/t/pears", "Espalier", name="Pears", rank=2, bed={"side": "north"}
    )
    seed_site.publish_document(ada, "/t/plums", name="Plums", rank=10, ripe=True)
    seed_site.publish_document(ada, "/kale", name="Kale", rank="high")
    comment = seed_site.publish_comment(ada, pears, "An espalier needs wires")

    hits = (await ok(call("search", query="espalier", accountUid=f"hm://{space}")))["results"]
    assert [hit["url"].partition("#")[0] for hit in hits] == [str(pears), str(comment.hm)]

    async def titles(q, **more):
        return [each["title"] for each in (await ok(call("query", q=f"in:{space} {q}", **more)))["results"]]

    assert await titles("rank>=2", sort=[{"key": "rank", "descending": True}]) == ["Plums", "Pears"]
    assert await titles("(bed.side=north OR NOT path:/t/*)") == ["Pears", "Kale"]
    assert await titles("name^p", filter={"exists": {"key": "ripe"}}) == ["Plums"]
    assert "at “rank>”" in await refused(call("query", q="ripe=true AND rank>"))
    page = await ok(call("query", q=f"in:{space}", pageSize=2))
    assert await titles("", pageToken=page["nextPageToken"]) == ["Kale"]

    names = (await ok(call("attributes", account=space, recursive=True)))["names"]
    assert {each["name"]: each["kinds"] for each in names} == {
        "bed.side": ["string"],
        "name": ["string"],
        "rank": ["int", "string"],
        "ripe": ["bool"],
    }
    assert (await ok(call("attributes", account=space, key="rank")))["values"] == ["high", 2, 10]


async def test_a_file_is_saved_to_memory_but_never_over_another(
    ok, refused, client, agent_id, seed_site, ada
):
    address = seed_site.publish_file(b"Sow in " + ada.account_id.encode())
    assert "once a published document" in await refused(read(address))
    seed_site.publish_document(ada, "/files", f"[Notes]({address})")
    for _ in range(2):
        found = await ok(read(address))
        assert (found["path"], found["content"]) == (f"ipfs/{address[7:]}", f"Sow in {ada.account_id}")
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="notes.md", content="Mine"))
    assert "already exists" in await refused(read(address, path="~/memory/notes.md"))
    assert (await ok(read(address, path="theirs.md")))["path"] == "theirs.md"
    assert "not a content id" in await refused(read("ipfs://../api/Account"))
