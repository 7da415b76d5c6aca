"""Signing in at the stand-in vault, and the names and icons that the stand-in site gives accounts."""

from playwright.sync_api import expect

from seed_agents.protocol.ids import short_account_id
from seed_agents.state import routes
from tests.support.agents_server import message
from tests.support.tool_calls import picture


def test_a_vault_signs_in_to_the_page_one_was_on_where_senders_have_names(
    guest_page, product, account, account_as, agent_id, session_id, seed_site
):
    page, writer = guest_page, account_as("writer")
    seed_site.publish_account("<b>Grace</b>", writer.key, avatar=seed_site.publish_file(picture()))
    writer.send(message(session_id, "Are the pears ripe?"))
    path = routes.session_url(product.server_url, session_id, agent_id) + "#here"
    page.goto(path)
    start = page.get_by_role("button", name="Sign in with a Seed vault")

    start.click()
    page.get_by_role("button", name="Deny").click()
    expect(page.get_by_text("The request was declined.")).to_be_visible()
    page.get_by_role("link", name="Try again").click()
    start.click()
    page.get_by_label("Seed").fill(account.key.seed.hex())
    page.get_by_label("Name").fill("Ada")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.get_by_role("button", name="Allow").click()

    expect(page).to_have_url(product.url + path)
    expect(page.get_by_role("button", name="Account: Ada")).to_have_text("Ada")
    question = page.locator(".sa-question")
    expect(question).to_contain_text(f"<b>Grace</b> {short_account_id(writer.id)}")
    expect(question.locator("img.sa-avatar")).to_have_js_property("naturalWidth", 96)
    question.hover()
    question.get_by_role("button", name="Message details").click()
    expect(page.get_by_role("dialog")).to_contain_text("Sender<b>Grace</b>")
    assert not [url for url in requested if seed_site.host in url]
