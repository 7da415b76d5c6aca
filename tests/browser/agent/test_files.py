"""Exporting an agent, and importing it into another account."""

import json

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.triggers import TriggerInput, TriggerSource
from seed_agents.state import routes
from tests.support.agents_server import provider_for
from tests.support.chat_page import Wire


def test_an_exported_agent_is_shown_and_then_imported(page, new_page, account, new_account, agent_id, model):
    account.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="beds.md", content="<b>Clay</b>"))
    hook = TriggerInput(name="Rain", source=TriggerSource(type="webhook"), prompt="Look.")
    account.send(a.CreateAgentTrigger(agent_id=agent_id, trigger=hook))
    page.goto(routes.agent_url(account.client.address.url, agent_id, tab="settings"))
    page.get_by_label("With memory").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export agent").click()
    assert download.value.suggested_filename == "Gardener.agent.json"
    fields = json.loads(download.value.path().read_text())
    fields["triggers"].append({"name": "Odd", "source": {"type": "eclipse"}, "prompt": "Go."})

    other = new_account()
    other.send(provider_for(model))
    page = new_page(other)
    wire = Wire(page)
    page.goto(routes.INDEX)
    page.get_by_role("button", name="New agent").click()
    page.get_by_role("link", name="Import an agent from a file").click()

    def choose(content):
        page.get_by_label("The agent’s file").set_input_files(
            {"name": "a.json", "mimeType": "", "buffer": content}
        )

    choose(b"{}")
    expect(page.get_by_role("alert")).to_contain_text("not an exported agent")
    choose(json.dumps(fields, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    expect(page.get_by_role("region", name="Triggers")).to_contain_text("When its webhook is called")
    expect(page.get_by_role("region", name="Definition")).to_contain_text(model.name)
    page.get_by_text("beds.md").click()
    expect(page.get_by_text("<b>Clay</b>")).to_be_visible()
    assert "Gardener" not in [each.definition.name for each in other.send(a.ListAgents()).agents]
    page.get_by_role("textbox", name="Name").fill("Twin")
    wire.move()
    page.get_by_role("button", name="Import agent").click()
    expect(page.get_by_role("alert")).to_contain_text("“Odd” was refused")
    page.get_by_label("Skip tools and triggers").check()
    page.get_by_role("button", name="Import agent").click()
    expect(page.get_by_role("region", name="Imported, except")).to_contain_text("“Odd”")
    page.get_by_role("link", name="Open the agent").click()
    expect(page).to_have_title("Twin · Sessions · Seed Agents")
    [twin] = (each for each in other.send(a.ListAgents()).agents if each.definition.name == "Twin")
    assert [each.enabled for each in other.send(a.ListAgentTriggers(agent_id=twin.id)).triggers] == [False]
