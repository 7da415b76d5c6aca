"""A tab that comes back to a blank state keeps its page. `test_hosted` does it by killing a process."""

import json
import re

import pytest
from playwright.sync_api import expect

from seed_agents.accounts import paths
from seed_agents.protocol import actions as a
from seed_agents.state import routes
from seed_agents.state.definitions import prompt_markdown
from tests.support.chat_page import CAUGHT_UP, UNCONFIRMED, ChatPage, Wire
from tests.support.composing import Wrench
from tests.support.raw_tab import cookie_for, raw_tab
from tests.support.tools_tab import ToolsTab


@pytest.fixture
def wire(page):
    return Wire(page)


def test_an_agents_forms_go_on_where_they_were(page, wire, product, account, agent_id):
    tab = ToolsTab(page).open(product.server_url, agent_id)
    new_tool = page.get_by_role("button", name="New tool", include_hidden=True)
    wire.lose_sent = lambda frame: '.open"' in frame
    new_tool.click()
    expect(new_tool).to_have_css("cursor", "progress")
    wire.lose_sent = lambda frame: False
    new_tool.click()
    tab.fill(Name="count", Description="Counts.", Source="def main(input): pass")
    expect(new_tool).not_to_have_css("cursor", "progress")
    wire.move()
    expect(tab.field("Source")).to_be_focused()
    wire.lose_click(page.get_by_role("button", name="Save tool"), "save")
    expect(unconfirmed := page.get_by_text(UNCONFIRMED)).to_be_visible()
    tab.press("Save tool")
    expect(tab.row("count")).to_be_visible()

    # What a dialog is open on survives a second move, and a closed one stays closed.
    tab.press("Edit count")
    tab.fill(Name="tally")
    wire.move()
    wire.move()
    tab.press("Save tool")
    expect(tab.row("tally")).to_be_visible()
    wire.move()
    expect(tab.row("count")).to_have_count(0)
    expect(tab.dialog).to_have_count(0)
    expect(unconfirmed).to_have_count(0)

    page.get_by_role("link", name="Prompt").click()
    editor = page.get_by_role("textbox", name="System prompt")
    status = page.get_by_role("region", name="System prompt").get_by_role("status")
    expect(editor).to_have_text("Be brief.")
    wire.lose_sent = lambda frame: '.save"' in frame
    editor.fill("Saved into the void.")
    editor.blur()
    wire.move()
    expect(status).to_have_text("Saved")
    stored = account.send(a.GetAgent(agent_id=agent_id)).agent.definition
    assert prompt_markdown(stored.system_prompt) == "Saved into the void."

    page.get_by_role("link", name="Triggers").click()
    page.get_by_role("link", name="New trigger").click()
    page.get_by_label("Name", exact=True).fill("Mornings")
    wire.move()
    expect(page.get_by_label("Name", exact=True)).to_be_focused()

    page.goto(routes.GATEWAY)
    tab.press("Bind channel")
    tab.dialog.get_by_role("combobox", name="Platform").select_option("kakao")
    tab.fill(Bot_id="half")
    wire.move()
    expect(tab.field("Bot id")).to_have_value("half")

    page.goto(routes.MODELS)
    tab.press("New profile")
    tab.fill(Name="fast")
    wire.move()
    tab.dialog.locator("[type=submit]").click()
    expect(tab.dialog).to_have_count(0)
    expect(page.get_by_role("main")).to_contain_text("fast")


def test_a_chat_goes_on_and_a_box_opens_only_as_it_was_sealed(
    page, wire, product, account, agent_id, session_id
):
    chat, wrench = ChatPage(page, account, session_id, agent_id).open(), Wrench(page)
    wire.lose_received = lambda frame: True
    chat.send("Stored, but never confirmed")
    chat.until(chat.stored_questions)
    wire.move()
    chat.finished("OK.")
    expect(chat.questions).to_have_count(1)

    wire.lose_sent = lambda frame: '.rename"' in frame
    chat.title.fill("Named into the void")
    chat.title.press("Enter")
    chat.until(lambda: any('.rename"' in frame for frame in wire.sent))
    wire.move()
    expect(page.get_by_role("navigation")).to_contain_text("Named into the void")

    wrench.choose("Read")
    wrench.field("Address").fill("~/self")
    wire.move()
    wrench.run_button.click()
    expect(chat.tools).to_have_count(1)
    assert chat.stored_questions() == ["Stored, but never confirmed"]

    opening = next(frame for frame in reversed(wire.sent) if '"carried"' in frame)
    states = json.loads(opening.partition(",")[2])["event"]["payload"]["carried"]["states"]
    [(name, boxes)] = [each for each in states.items() if each[0].endswith("wrench_state")]
    own = "{name}={value}".format(**page.context.cookies()[0])

    async def opened_in(cookie, handed):
        payload = {"carried": {"stay": "elsewhere", "states": {name: handed}}}
        async with raw_tab(product.url, cookie, payload=payload) as tab:
            caught_up = await tab.until(CAUGHT_UP)
            return re.findall(r'"open_in_rx_state_":"(.*?)"', caught_up)

    assert account.run(opened_in, own, boxes) == [session_id]
    for words in (None, account.words):
        assert account.run(opened_in, account.run(cookie_for, product.url, words), boxes) == [""]
    for wrong in (boxes["sealed:form"], "-", "é", "AAAA"):
        assert account.run(opened_in, own, boxes | {"sealed:open_in": wrong}) == [""]

    page.keyboard.press("Control+k")
    page.keyboard.type("delete chat")
    page.keyboard.press("Enter")
    expect(question := page.get_by_role("dialog", name="Delete this chat?")).to_be_visible()
    wire.move()
    expect(question).to_be_visible()

    async def wrench_once_signed_out():
        payload = {"carried": {"stay": "elsewhere", "states": {name: boxes}}}
        async with raw_tab(product.url, own, payload=payload) as tab:
            return (await tab.snapshot())[name]

    assert page.request.post(paths.SIGN_OUT, headers={"Origin": product.url}).ok
    assert account.run(wrench_once_signed_out)["open_in_rx_state_"] == ""
