import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from seed_agents.state.definitions import prompt_markdown
from tests.support.agents_server import definition, message
from tests.support.delegation import calling, converse, delegate
from tests.support.model_server import Gate, Reply


@pytest.fixture
def open_tab(product, agent_id):
    def go(page, tab):
        page.goto(routes.agent_url(product.server_url, agent_id, tab=tab))
        return page

    return go


@pytest.fixture
def stored(account, agent_id):
    return lambda: account.send(a.GetAgent(agent_id=agent_id)).agent.definition


def switch_to(page, tab):
    page.get_by_role("group", name="Tabs").get_by_role("link", name=tab).click()


def test_children_nest_under_their_parent_with_a_rolled_up_dot(page, open_tab, account, model, session_id):
    gate = Gate(after="Pears")
    converse(
        model,
        {
            "Fruit?": [calling(delegate("Pears?", title="About pears")), "Done."],
            "Pears?": [Reply("Pears ripen.", gate=gate)],
        },
    )
    account.send(a.UpdateSession(session_id=session_id, title="Orchard"))
    chats = open_tab(page, "sessions").get_by_role("region", name="Chats").last
    expect(chats.locator("strong")).to_have_text(["Orchard"])
    account.send(message(session_id, "Fruit?"))

    disclosure = chats.get_by_role("button", name="Sub-sessions of Orchard")
    expect(disclosure.get_by_role("img", name="Working")).to_be_visible()
    expect(chats.locator("strong")).to_have_text(["Orchard"])
    disclosure.click()
    expect(chats.locator("strong")).to_have_text(["Orchard", "About pears"])
    gate.release()
    expect(chats.get_by_role("img", name="Working")).to_have_count(0)
    chats.get_by_role("link", name="About pears").click()
    expect(page.get_by_text("Pears ripen.")).to_be_visible()


def test_the_prompt_saves_as_it_is_typed_and_never_over_a_newer_one(
    page, open_tab, account, agent_id, model, stored
):
    editor = open_tab(page, "prompt").get_by_role("textbox", name="System prompt")
    status = page.get_by_role("region", name="System prompt").get_by_role("status")

    def change_elsewhere(text):
        changed = definition(model.name, system_prompt=text, metadata={"kept": 1})
        account.send(a.UpdateAgent(agent_id=agent_id, definition=changed))

    expect(editor).to_have_text("Be brief.")
    change_elsewhere("Be kind.")
    expect(editor).to_have_text("Be kind.")
    editor.press("Control+End")
    editor.press_sequentially(" Use ~/memory and a<b.")
    expect(status).to_have_text("Saved")
    assert prompt_markdown(stored().system_prompt) == "Be kind. Use ~/memory and a<b."
    assert stored().metadata == {"kept": 1}

    editor.press("Control+a")
    editor.press("Delete")
    expect(page.get_by_role("alert")).to_contain_text("needs a system prompt")
    change_elsewhere("Theirs.")
    editor.press_sequentially("Mine.")
    expect(page.get_by_role("alert")).to_contain_text("Someone else changed")
    switch_to(page, "Settings")
    expect(page.get_by_label("Name", exact=True)).to_be_visible()
    switch_to(page, "Prompt")
    expect(editor).to_have_text("Mine.")
    assert prompt_markdown(stored().system_prompt) == "Theirs."
    page.get_by_role("button", name="Keep my version").click()
    expect(status).to_have_text("Saved")
    assert prompt_markdown(stored().system_prompt) == "Mine."

    # With the page's clock stopped, typing never pauses, so the other edit arrives first.
    page.clock.install()
    page.clock.pause_at(datetime.now() + timedelta(minutes=1))
    editor.press("Control+End")
    editor.press_sequentially(" Still")
    change_elsewhere("Newer.")
    expect(page.get_by_role("alert")).to_contain_text("Someone else changed")
    page.clock.resume()
    expect(editor).to_have_text("Mine. Still")
    page.get_by_role("button", name="Use theirs").click()
    expect(editor).to_have_text("Newer.")


def test_settings_change_only_what_they_show_and_the_owner_can_delete(
    page, open_tab, account, agent_id, stored
):
    unlisted = definition("retired-model", tools=["query"], metadata={"kept": 1})
    account.send(a.UpdateAgent(agent_id=agent_id, definition=unlisted))
    page.set_viewport_size({"width": 360, "height": 740})
    open_tab(page, "settings")
    expect(page.get_by_role("group", name="Tabs").get_by_role("link", name="Settings")).to_be_in_viewport()
    expect(page.get_by_role("combobox", name="Model")).to_have_value("retired-model")
    page.get_by_label("Name", exact=True).fill(" Head gardener ")
    renamed = unlisted.model_copy(update={"name": "Renamed", "model": "older", "thoroughness": "deep"})
    account.send(a.UpdateAgent(agent_id=agent_id, definition=renamed))
    expect(page.get_by_role("combobox", name="Model")).to_have_value("older")
    expect(page.get_by_label("Thoroughness")).to_have_value("deep")
    expect(page.get_by_label("Name", exact=True)).to_have_value(" Head gardener ")
    page.get_by_label("Thoroughness").select_option("quick")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Head gardener")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    now = stored()
    assert (now.model, now.thoroughness, now.tools, now.metadata) == (
        "older",
        "quick",
        ["query"],
        {"kept": 1},
    )

    expect(page.get_by_role("button", name="Move to…")).to_be_disabled()
    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("button", name="Delete agent").click()
    expect(page).to_have_url(re.compile("/hm/agents$"))
    assert agent_id not in [agent.id for agent in account.send(a.ListAgents()).agents]


def test_a_writer_edits_and_a_reader_only_looks(new_page, open_tab, account, account_as, agent_id, stored):
    account.send(a.CreateSession(agent_id=agent_id, title="Orchard"))
    writer, reader = new_page(account_as("writer")), new_page(account_as("reader"))
    for page, composers in ((writer, 1), (reader, 0)):
        expect(
            open_tab(page, "sessions").get_by_role("main").get_by_role("link", name="Orchard")
        ).to_be_visible()
        expect(page.get_by_role("textbox", name="Message")).to_have_count(composers)
        switch_to(page, "Prompt")

    writer.get_by_role("textbox", name="System prompt").fill("Be thorough.")
    expect(reader.get_by_role("textbox", name="System prompt")).to_have_text("Be thorough.")
    expect(reader.get_by_role("textbox", name="System prompt")).not_to_be_editable()

    for page in (writer, reader):
        switch_to(page, "Settings")
        expect(page.get_by_role("combobox", name="Model")).to_have_value(stored().model)
        expect(page.get_by_role("button", name="Delete…")).to_have_count(0)
    writer.get_by_label("Name", exact=True).fill("Renamed")
    writer.get_by_role("button", name="Save", exact=True).click()
    expect(reader.get_by_label("Name", exact=True)).to_have_value("Renamed")
    expect(reader.get_by_label("Name", exact=True)).to_be_disabled()
