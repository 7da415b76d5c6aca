import json

from markdown_it import MarkdownIt

from seed_agents.client import AgentsClient, KeyPair, events, export
from seed_agents.client.export import export_session, file_name
from seed_agents.protocol import actions as a
from tests.support.agents_server import create_session, definition, message
from tests.support.delegation import calling, converse, delegate, finish
from tests.support.old_server import SESSION, OldServer, old_server
from tests.support.tool_calls import attach, message_with, read


async def text_of(client, session_id, form):
    return "".join([piece async for piece in (await export_session(client, session_id, form)).pieces])


async def test_json_has_every_event_once_and_whole(client, model, session_id, monkeypatch):
    for module in (events, export):
        monkeypatch.setattr(module, "PAGE_SIZE", 2)
    long = "배 " * 20_000
    model.script(long)
    for text in "abcd":
        await client.send(message(session_id, text))
    found = json.loads(await text_of(client, session_id, "json"))
    said = [each["event"]["content"] for each in found["events"]]
    assert said == ["a", long, "b", "OK.", "c", "OK.", "d", "OK."]
    assert (found["version"], found["session"]["id"]) == (1, session_id)


async def test_no_text_changes_the_outline_of_the_markdown(client, model, agent_id):
    session_id = await create_session(client, agent_id, title="<b>Soil</b> *A*")
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="a.md", content="````\n# Fake"))
    model.script(
        calling(read("~/memory/a.md"), reasoning="Look first."), "Clay.\r## User\n```py\nopen", "Pears."
    )
    await client.send(message_with(session_id, await attach(client, session_id, "[x](y).txt", b"x")))
    await client.send(message(session_id, "Trees?"))
    text = await text_of(client, session_id, "markdown")
    tokens = MarkdownIt().parse(text)
    outline = [each.tag for each in tokens if each.type == "heading_open" and not each.level]
    assert outline == ["h1", "h2", "h2", "h3", "h3", "h2", "h2", "h2"]
    page = MarkdownIt().render(text)
    assert "<h1>&lt;b&gt;Soil&lt;/b&gt; *A*</h1>" in page and "Attached: [x](y).txt" in page
    assert "> Look first.\n\n### " in text and text.endswith("> Pears.\n")


async def test_a_brief_is_not_put_down_to_a_person(client, model, session_id):
    converse(model, {"Go": [calling(delegate("Dig")), "Done."], "Dig": ["Dug."]})
    await finish(client, session_id, "Go")
    [child] = (await client.send(a.ListSessions(parent_session_id=session_id))).sessions
    assert "\n## Brief · " in await text_of(client, child.id, "markdown")
    assert "\n## User " in await text_of(client, session_id, "markdown")


async def test_html_and_images_in_a_message_stay_text(client, model, session_id):
    model.script("**Use** `<b>` at <https://a.test>:\n```html\n<p>Hi</p>\n```", "![x](https://a.test/x.png)")
    for text in ("Is <!-- a comment?\n\n<!-- open", "```\n</blockquote>\n```\n<script>go()</script>"):
        await client.send(message(session_id, text))
    page = MarkdownIt().render(await text_of(client, session_id, "markdown"))
    assert not any(tag in page for tag in ("<!--", "<script", "<img"))
    assert "&lt;script&gt;go()" in page and "<strong>Use</strong> <code>&lt;b&gt;</code>" in page


async def test_a_server_that_cannot_page_is_asked_once():
    class WithAgent(OldServer):
        def answer(self, action):
            agent = SESSION | {"definition": definition().to_wire()}
            return {"agent": agent} if action["_"] == "GetAgent" else super().answer(action)

    async with old_server(WithAgent()) as peer, AgentsClient(peer.url, KeyPair.generate()) as client:
        for _ in range(450):
            peer.store()
        found = json.loads(await text_of(client, "s", "json"))
    assert [each["seq"] for each in found["events"]] == list(range(1, 451))
    assert [each["_"] for each in peer.actions] == ["GetSession", "GetAgent"]


def test_a_title_makes_a_harmless_file_name():
    assert file_name('../a\r\nb: "c"\u202e', ".md") == "a b c.md"
    assert file_name("..", ".md") == "Untitled.md"
    assert file_name("배" * 100, ".md") == "배" * 50 + ".md"
    assert [file_name(each, ".md") for each in ("con", "Contact")] == ["_con.md", "Contact.md"]
