"""An owner publishes an agent to a space on the stand-in site, and a visitor follows a link to it."""

import pytest
from playwright.sync_api import expect

from seed_agents.state import routes
from tests.support.agents_server import create_agent
from tests.support.product import ForkedProduct, closed_url, environment_for


@pytest.fixture(scope="module")
def product(tmp_path_factory, seed_site, server):
    """It may reach `server`, which takes the place of one with a public address."""
    settings = seed_site.server_settings | {"allowed_hosts": server.url.removeprefix("http://")}
    env = environment_for(settings)
    with ForkedProduct(tmp_path_factory.mktemp("spaces") / "data", env=env) as running:
        yield running
    assert "Traceback" not in running.stderr, running.stderr


def test_an_agent_is_published_visited_and_withdrawn(
    page, account, new_account, new_page, seed_site, server, model
):
    home = seed_site.publish_document(account.key, "", name="Orchard", agentServerUrl=closed_url())
    remote = server.client(account.key)
    agent_id = account.run(create_agent, remote, model)
    account.run(remote.aclose)

    page.goto(routes.agent_url(server.url, agent_id, tab="collaborators"))
    page.get_by_role("button", name="Add this server").click()
    own = page.get_by_role("region", name="Your space")
    own.get_by_role("button", name="Publish").click()
    expect(own.get_by_role("alert")).to_contain_text("Turn on Public read first")
    for name in ("Public read", "Public chat"):
        page.get_by_role("switch", name=name).click()
        expect(page.get_by_role("switch", name=name)).to_be_checked()
    own.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("dialog")).to_contain_text(closed_url())
    page.get_by_role("button", name="Replace and publish").click()
    expect(own).to_contain_text("Published.")

    visitor = new_page(new_account())
    link = routes.space_url(f"{home}/some/page")
    visitor.goto(link)
    site = visitor.get_by_role("region", name="This site")
    expect(site).to_contain_text(f"Its agents are on {server.url}")
    site.get_by_role("button", name="Connect in this tab").click()
    expect(site.get_by_role("link", name="Gardener")).to_be_visible()
    model.script("They are ripe.")
    visitor.get_by_role("textbox", name="Message").fill("How are the pears?")
    visitor.get_by_role("textbox", name="Message").press("Enter")
    expect(visitor.get_by_text("They are ripe.")).to_be_visible()
    visitor.goto(routes.INDEX)
    expect(visitor.get_by_role("region", name="Recent chats")).to_contain_text("Gardener")
    visitor.get_by_role("button", name="Servers").click()
    expect(visitor.get_by_role("menuitem", name="Open Server This site")).to_be_visible()

    other_tab = visitor.context.new_page()
    other_tab.goto(link)
    expect(other_tab.get_by_role("button", name="Connect in this tab")).to_be_visible()
    other_tab.get_by_role("link", name="Leave this site").click()
    expect(other_tab.get_by_role("region", name="This site")).to_have_count(0)

    visitor.keyboard.press("Escape")
    own.get_by_role("button", name="Withdraw").click()
    expect(site).to_contain_text("This space has no public agents.")
