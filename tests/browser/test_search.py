"""Searching from the site and from the panel."""

import re

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from seed_agents.accounts.servers import ServerLists
from seed_agents.accounts.tables import open_accounts
from seed_agents.protocol.actions import LONGEST_QUERY, QUERY_TOO_LONG
from seed_agents.settings import Settings
from seed_agents.state import routes
from tests.support.agents_server import create_agent, create_session
from tests.support.delegation import calling, converse, delegate, finish
from tests.support.logs import said
from tests.support.old_server import old_server
from tests.support.product import closed_url
from tests.support.searching import bury, write_log

OLDEST = "Plant the <b>rutabaga</b> by the 정원사's shed."


@pytest.fixture
def old():
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(old_server()) as peer:
        yield peer


async def chat_elsewhere(server, key, model):
    async with server.client(key) as client:
        await create_session(client, await create_agent(client, model, name="Cook"), title="Kale soup")


def test_a_search_spans_servers_and_leads_far_back(page, account, agent_id, product, server, old, model):
    settings = Settings(data_dir=product.data_dir)
    session_id = account.run(lambda: create_session(account.client, agent_id, title="Garden plan"))
    converse(model, {"Go": [calling(delegate("Mulch", title="Mulching")), "Done."], "Mulch": ["Laid."]})
    account.run(finish, account.client, account.run(create_session, account.client, agent_id), "Go")
    log = [said("user", OLDEST, meta={"accountId": account.id})]
    log += [
        said("assistant", f"Water the {'beds' if row % 80 else 'kale'} in row {row}.") for row in range(2000)
    ]
    account.run(write_log, product.data_dir, None, session_id, log)
    account.run(chat_elsewhere, server, account.key, model)
    for url in (server.url, old.url, closed_url()):
        ServerLists(open_accounts(settings)).add(account.id, url)

    page.goto(routes.INDEX)
    page.get_by_role("navigation").get_by_role("link", name="Search").click()
    field, hits = page.get_by_role("searchbox"), page.get_by_role("list", name="Results").get_by_role("link")
    expect(field).to_be_focused()
    field.press_sequentially("KAL")
    expect(page).to_have_url(re.compile(r"/search\?q=KAL$"))
    expect(hits).to_have_count(20)
    expect(hits.first).to_have_text(re.compile("Kale soup.*Cook"))
    expect(hits.nth(1)).to_have_text(re.compile("Garden plan.*Gardener: Water the kale in row 1920"))
    expect(hits.nth(1).locator("mark")).to_have_text("kale")
    expect(page.locator(".sa-search-notes p")).to_contain_text(
        [f"{old.url.removeprefix('http://')} cannot search", "is not answering"]
    )
    page.get_by_role("button", name="Load more").click()
    expect(hits).to_have_count(26)
    expect(page.get_by_role("button", name="Load more")).to_be_hidden()

    field.fill("parsnip")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    field.fill("parsnip " * LONGEST_QUERY)
    expect(page.get_by_text(QUERY_TOO_LONG)).to_be_visible()
    expect(page.get_by_text("Nothing found")).to_be_hidden()
    field.fill("mulch")
    # Its title has the word too, and takes no row of its own.
    expect(hits).to_have_text([re.compile("Mulching.*Brief from Gardener: Mulch")])
    hits.click()
    brief = page.locator(".sa-row[data-kind=user]")
    expect(brief.locator(".sa-sender-name")).to_have_text("Brief")
    brief.get_by_role("button", name="Message details").click()
    expect(page.get_by_role("dialog")).to_contain_text("Whoever started this subagent")
    page.keyboard.press("Escape")
    page.go_back()
    field.fill("정원")
    expect(hits).to_contain_text([f"You: {OLDEST}"])
    field.press("ArrowDown")
    page.keyboard.press("Enter")
    linked = ".sa-row[aria-current]"
    expect(page.locator(linked)).to_contain_text("rutabaga")
    expect(page.locator(linked)).to_be_in_viewport()
    page.go_back()
    expect(field).to_have_value("정원")
    expect(hits).to_have_count(1)

    page.get_by_role("navigation").get_by_role("button", name="Assistant panel").click()
    panel = page.frame_locator(".sa-dock iframe")
    panel.get_by_role("link", name="Search").click()
    panel.get_by_role("searchbox").fill('"row 1900"')
    panel.get_by_role("link", name="row 1900").click()
    expect(panel.locator(linked)).to_contain_text("row 1900")
    expect(panel.locator(linked)).to_be_in_viewport()

    account.run(bury, product.data_dir, None, session_id)
    field.fill("rutabaga")
    expect(page.get_by_text("Nothing found so far")).to_be_visible()
    stop = page.get_by_text("has searched only as far back as")
    expect(stop).to_be_visible()
    page.get_by_role("button", name="Search older chats").click()
    expect(hits).to_contain_text([f"You: {OLDEST}"])
    expect(stop).to_be_hidden()
