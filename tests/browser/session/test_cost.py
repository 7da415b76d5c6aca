"""Prices in dollars, in the panel, through forks that the palette makes."""

import pytest
from playwright.sync_api import expect

from seed_agents.accounts.servers import ServerLists
from seed_agents.accounts.tables import open_accounts
from seed_agents.settings import Settings
from seed_agents.state import routes
from tests.support.agents_server import create_session, message
from tests.support.delegation import calling, delegate, finish
from tests.support.model_server import Reply
from tests.support.vendor_server import VendorServer, create_priced_agent, priced_model

TEN_CENTS = {"input_tokens": 20_000, "output_tokens": 2_667}


@pytest.fixture
def vendor(tmp_path):
    with VendorServer(tmp_path) as running:
        yield running


def test_a_fork_pays_only_for_its_own_replies(page, account, product, vendor):
    model = priced_model()
    replies = (Reply(text, **TEN_CENTS) for text in ("Dug.", "Clay.", "Loam.", "Hazel."))
    model.script(calling(delegate("Dig"), **TEN_CENTS), *replies)

    async def converse():
        async with vendor.client(account.key) as client:
            agent_id = await create_priced_agent(client)
            session_id = await create_session(client, agent_id, title="Beds")
            await finish(client, session_id, "Soil?")
            await client.send(message(session_id, "/agent list"))
            return agent_id

    agent_id = account.run(converse)
    ServerLists(open_accounts(Settings(data_dir=product.data_dir))).add(account.id, vendor.url)
    page.goto(routes.agent_url(vendor.url, agent_id, tab="cost"))
    table = page.get_by_role("table")
    expect(table.get_by_role("cell")).to_have_text(["3", "68k", "$0.30"])

    page.get_by_role("navigation").get_by_role("button", name="Assistant panel").click()
    panel = page.frame_locator(".sa-dock iframe")
    panel.get_by_role("link", name="Beds").click()
    expect(panel.locator(".sa-run-cost")).to_have_text("$0.30")
    panel.get_by_role("button", name="Timeline").click()
    expect(panel.get_by_role("region", name="Timeline").get_by_role("listitem").last).to_contain_text("$0.10")

    def run(command):
        panel.get_by_role("textbox", name="Message").press("Control+k")
        panel.get_by_role("combobox").fill(command)
        panel.get_by_role("option", name=command).first.click()

    said = panel.locator(".sa-row:is([data-kind=user], [data-kind=assistant])")
    run("Fork chat")
    expect(panel.get_by_role("textbox", name="Chat title")).to_have_value("Fork 1: Beds")
    expect(said).to_have_count(2)
    run("Regenerate the last reply")
    expect(said).to_contain_text(["Soil?", "Loam."])
    run("Edit your last message")
    text = panel.get_by_role("dialog", name="Edit and resend").get_by_role("textbox")
    expect(text).to_be_focused()
    page.keyboard.type(" Shrubs?")
    page.keyboard.press("Control+Enter")
    expect(said).to_contain_text(["Soil? Shrubs?", "Hazel."])
    expect(said.last.get_by_role("button", name="Copy reply")).to_be_visible()
    said.last.get_by_role("button", name="Message details").click()
    expect(panel.get_by_role("dialog")).to_contain_text("Cost$0.10")

    page.reload()
    expect(table.get_by_role("cell").last).to_have_text("$0.50")
