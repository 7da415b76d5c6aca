from playwright.sync_api import expect

from benchmarks.browser.meter import Traffic
from seed_agents.protocol import actions as a
from seed_agents.state.directory.views import SHORTLIST
from tests.support.agents_server import definition


def test_a_few_agents_are_listed_and_any_can_be_found(page, account, agent_id, model):
    for number in range(29):
        account.send(a.CreateAgent(definition=definition(model.name, name=f"Cook {number:02}")))
    newest = account.send(a.CreateAgent(definition=definition(model.name, name="Baker"))).agent_id
    chats = [account.send(a.CreateSession(agent_id=newest, title=f"Loaf {n}.")).session_id for n in range(20)]
    traffic = Traffic(page)
    page.goto("/")
    sidebar, finder = page.get_by_role("region", name="Agents", exact=True), page.get_by_role("dialog")
    expect(sidebar.get_by_role("link")).to_have_count(SHORTLIST)
    expect(page.get_by_label("Agent", exact=True).locator("option")).to_have_count(SHORTLIST)
    expect(page.get_by_text("Loaf 0.")).to_have_count(2)

    traffic.clear()
    account.send(a.UpdateSession(session_id=chats[0], title="Rye"))
    expect(page.get_by_text("Rye", exact=True)).to_have_count(2)
    assert "Loaf" not in str(traffic.frames_received)

    page.get_by_role("button", name="Find an agent").click()
    finder.get_by_role("combobox").fill(" 03  COOK")
    expect(finder.locator("bdi")).to_have_text(["Cook 03"])
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder("Message Cook 03")).to_be_visible()
    expect(page.get_by_label("Agent", exact=True).locator("option:checked")).to_have_text("Cook 03")

    sidebar.get_by_role("button", name="19 more").click()
    expect(finder.locator("bdi")).to_have_count(31)
    finder.get_by_role("option", name="Gardener").click()
    expect(sidebar.get_by_role("link", name="Gardener")).to_have_attribute("aria-current", "page")
    assert agent_id in page.url

    # The sidebar's matches and the server's together leave room for the rest.
    page.keyboard.press("Control+k")
    finder.get_by_role("combobox").fill("cook")
    expect(finder.get_by_role("option", name="Search all messages")).to_be_attached()
    expect(finder.get_by_role("group", name="Agents", exact=True).get_by_role("option")).to_have_count(6)
