"""Embeds, mentions and Seed links, as a person meets them."""

import pytest
from playwright.sync_api import expect

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.guide import BUILT_IN_GUIDE, DEFAULT_PROMPT
from seed_agents.hypermedia.markdown import embed_line, to_blocks, to_markdown
from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import create_agent, create_session, message
from tests.support.chat_page import ChatPage
from tests.support.model_server import Gate, Reply
from tests.support.seed_prompt import seed_blocks
from tests.support.seed_site import SeedSite


@pytest.fixture
def ann(seed_site):
    return seed_site.publish_account("Ann")


@pytest.fixture
def notes(seed_site, ann):
    return seed_site.publish_document(ann, "/notes", "Plant **pears**.", name="Orchard notes")


@pytest.fixture
def node():
    own = SeedSite()
    yield own
    own.close()


def test_a_prompt_from_seeds_app_keeps_all_else_and_an_embed_can_be_fixed(
    page, product, account, model, ann, notes
):
    blocks = [*to_blocks(DEFAULT_PROMPT), *seed_blocks(f"hm://{ann.account_id}", str(notes))]
    agent_id = account.run(lambda: create_agent(account.client, model, system_prompt=blocks))

    def saved_with(words):
        for _ in range(150):
            prompt = account.send(a.GetAgent(agent_id=agent_id)).agent.definition.system_prompt
            if words in to_markdown(prompt):
                break
            page.wait_for_timeout(100)
        return prompt

    page.goto(routes.agent_url(product.server_url, agent_id, tab="prompt"))
    editor = page.get_by_role("textbox", name="System prompt")
    guide, card = editor.locator(".sa-embed").first, editor.locator(".sa-embed").last
    expect(card).to_contain_text("Orchard notes")
    expect(editor.get_by_role("link", name="@Ann")).to_be_visible()
    editor.get_by_text("Second").click()
    page.keyboard.press("End")
    page.keyboard.type("ly")
    next(each.block for each in walk(blocks) if each.block.id == "two").text = "Secondly"
    assert saved_with("Secondly") == blocks

    guide.get_by_text("whoever can edit").click()
    page.keyboard.type("Rhyme.")
    expect(editor.get_by_text("Rhyme.", exact=True)).to_be_visible()
    page.keyboard.press("Control+z")
    expect(guide).to_contain_text("whoever can edit it shapes this agent")
    expect(guide).to_contain_text("built-in guide")
    guide.get_by_role("button", name="Show text").click()
    expect(guide).to_contain_text(BUILT_IN_GUIDE)
    card.get_by_role("button", name="Replace with a fixed copy").click()
    assert to_markdown(saved_with("pears")) == to_markdown(blocks).replace(
        embed_line(notes), "Plant **pears**."
    )


def test_references_are_sent_as_blocks_and_links_open_in_the_right_place(
    page, product, account, model, agent_id, session_id, seed_site, ann, notes, node
):
    page.goto(routes.SETTINGS)
    page.get_by_label("Node address").fill(f" {node.host}/api ")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Node address")).to_have_value(node.url)

    gate = Gate(after="and more")
    model.script(
        Reply(
            f"See {notes}#block001, [file](ipfs://bafy1), "
            f"[tools](hm://agents/agent/{agent_id}?tab=tools) and more {notes}",
            gate=gate,
        )
    )
    chat = ChatPage(page, account, session_id, agent_id)
    chat.open()
    chat.box.click()
    page.keyboard.type("Ask")
    expect(page.locator(".ProseMirror")).to_be_visible()
    page.keyboard.type(" /mention ")
    page.keyboard.insert_text(f"https://gateway.example/hm/{ann.account_id}")
    page.keyboard.press("Enter")
    page.keyboard.type("about")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("/emb")
    page.keyboard.press("Enter")
    page.keyboard.insert_text(str(notes))
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")

    expect(page.locator(".sa-bubble .sa-mention")).to_have_text("@Ann")
    expect(page.locator(".sa-bubble .sa-embed")).to_contain_text("Orchard notes")
    link = page.get_by_role("link", name=f"{notes}#block001")
    expect(link).to_have_attribute("href", f"{notes.on_site(seed_site.url)}#block001")
    expect(page.get_by_role("link", name="file", exact=True)).to_have_attribute(
        "href", f"{seed_site.url}/ipfs/bafy1"
    )
    sent = account.send(a.GetSession(session_id=session_id)).events[0].event
    assert to_markdown(sent.blocks) == f"Ask <hm://{ann.account_id}> about\n\n{embed_line(notes)}"
    assert "Plant **pears**." in model.requests[0].messages[-1]["content"]
    gate.release()
    chat.finished("and more")

    def asked():
        return sorted(
            given.get("path", "") for _, path, given in node.requests if path == "/api/DiscoveryStatus"
        )

    chat.until(lambda: len(asked()) == 2)
    page.get_by_role("link", name="tools", exact=True).click()
    expect(page.get_by_text("Author as")).to_be_visible()
    model.script("Noted.", "Noted.")
    for background in (session_id, account.run(create_session, account.client, agent_id)):
        account.send(message(background, f"Later: {notes}/later"))
    page.wait_for_timeout(500)
    assert asked() == ["", "notes"]
