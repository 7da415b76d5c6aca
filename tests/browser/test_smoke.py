"""One visit that uses the whole session page, from an empty account to a reload."""

import json
import re

from playwright.sync_api import expect

from seed_agents.protocol.keys import KeyPair
from tests.support.chat_page import ChatPage
from tests.support.composing import Wrench
from tests.support.delegation import calling, converse, delegate, plan
from tests.support.model_server import Gate, Reply
from tests.support.run_page import frozen_card, pinned_card
from tests.support.tool_calls import call, read, write
from tests.support.tools_tab import ToolsTab
from tests.support.website import Page, redirect

SPACING = {
    "description": "How many plants fit in a bed.",
    "runtime": "python",
    "input": {"type": "object", "properties": {"metres": {"type": "number"}}},
    "source": "def main(input):\n    return {'plants': int(input['metres'] / 0.45)}",
}


def test_from_an_empty_account_to_a_reloaded_session(page, account, model, site, seed_site, product):
    page.set_viewport_size({"width": 1200, "height": 2200})
    page.emulate_media(reduced_motion="no-preference")
    article = site.add(Page("<title>Pruning</title><article><p>Prune plums in summer.</p></article>"))
    guide = seed_site.publish_document(KeyPair.generate(), "/soil", "Plums like clay.", name="Soil guide")
    guide_link = guide.on_site(site.url)
    streaming, children = Gate(after="- Pears"), Gate(after="Checking")

    def recall(request):
        return "You read: " + re.findall(r"North bed: \w+", json.dumps(request.messages[-3:]))[-1]

    turns = [
        Reply("Try **fruit**:\n\n- Pears\n- Plums", chunk=4, gate=streaming),
        calling(read(site.add(redirect(article)))),
        "In summer.",
        calling(read(guide_link)),
        "Clay.",
        calling(
            plan(survey="done", ask="running", decide="pending"),
            delegate("Pears?", title="Pears"),
            delegate("Plums?", title="Plums"),
        ),
        calling(plan(survey="done", ask="done", decide="done")),
        "Plant the plum.",
        calling(write("~/tools/spacing", json.dumps(SPACING)), call("spacing", metres=4.6)),
        "Ten fit.",
        recall,
    ]
    child = [Reply("Checking the soil.", chunk=4, gate=children)]
    converse(model, {"What": turns, "Pears?": child, "Plums?": child})

    page.goto("/hm/agents")
    assert page.request.get(f"{product.server_url}/agents/api/health").json()["status"] == "ok"
    page.get_by_role("button", name="Custom", exact=True).click()
    page.get_by_label("Base URL").fill(model.base_url)
    page.get_by_role("button", name="Save provider").click()
    expect(page.get_by_role("navigation").get_by_role("link", name="Assistant")).to_be_visible()
    page.get_by_role("button", name="Create agent").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Gardener")
    page.get_by_role("dialog").get_by_role("button", name="Create agent").click()
    expect(page).to_have_url(re.compile("/hm/agents/agent/"))

    tools = ToolsTab(page.context.new_page())
    tools.page.goto(page.url)
    tools.page.get_by_role("link", name="Tools", exact=True).click()
    tools.expect_grants(True, True, True, True)
    expect(tools.page.get_by_text("No custom tools yet")).to_be_visible()

    chat = ChatPage(page, account, "", "")
    chat.send("What shall I plant?")
    expect(chat.questions).to_have_text("What shall I plant?")
    expect(chat.answer.locator("strong")).to_have_text("fruit")
    expect(chat.answer).not_to_contain_text("Plums")
    streaming.release()
    chat.finished("Plums")

    chat.send("Read that article.")
    chat.finished("In summer.")
    expect(chat.open_tool("Pruning").get_by_role("link", name=article)).to_be_visible()

    chat.send(f"Read {guide_link} too.")
    chat.finished("Clay.")
    resolved = chat.open_tool("Soil guide")
    expect(resolved.get_by_role("link", name=str(guide))).to_have_attribute(
        "href", guide.on_site(seed_site.url)
    )
    expect(resolved.get_by_text("Plums like clay.", exact=True)).to_be_visible()

    chat.send("Survey, ask about both, and decide.")
    lines = pinned_card(page).lines.locator(".sa-run-label")
    expect(lines).to_contain_text(["Survey", "Pears", "Plums", "Decide"])
    children.release()
    chat.finished("Plant the plum.")
    expect(pinned_card(page).root).to_be_hidden()
    expect(frozen_card(page).lines.locator(".sa-run-label")).to_contain_text(["Pears", "Plums"])

    chat.send("Write a tool for spacing, and use it.")
    chat.finished("Ten fit.")
    expect(chat.open_tool("metres: 4.6")).to_contain_text('"plants": 10')
    expect(tools.row("spacing")).to_contain_text(SPACING["description"])

    wrench = Wrench(page)
    wrench.run("Write", Address="~/memory/beds.md", Content="North bed: kale")
    wrench.run("Read", Address="~/memory/beds.md")
    expect(chat.tools.last).to_contain_text(re.compile("ReadYou~/memory/beds.md"))
    chat.send("What did I read?")
    chat.finished("You read: North bed: kale")

    for title in ("Pruning", "Soil guide", "metres: 4.6"):
        chat.tool(title).locator("summary").click()
    rows = chat.log.locator(".sa-row")
    expect(rows.locator(".sa-parts")).to_have_count(0)
    before = rows.all_text_contents()
    page.reload()
    expect(rows).to_have_text(before)
