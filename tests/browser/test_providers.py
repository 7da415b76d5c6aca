from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import AgentsServer
from tests.support.chat_page import Wire
from tests.support.chatgpt import MODEL, approve


def test_signing_in_with_chatgpt_from_first_run_to_expiry(page, account, person):
    wire = Wire(page)
    page.goto("/")
    page.get_by_role("button", name="OpenAI", exact=True).click()
    dialog = page.get_by_role("dialog")
    link = dialog.get_by_role("link", name="Continue with ChatGPT")
    person.consent = "none"
    dialog.get_by_role("button", name="Sign in with ChatGPT").click()
    link.click()
    expect(dialog.get_by_role("alert")).to_contain_text("declined")

    person.consent = "all"
    dialog.get_by_role("button", name="Try again").click()
    expect(link).to_be_visible()
    wire.move()
    with page.context.expect_page() as opened:
        link.click()
    expect(opened.value.get_by_role("heading")).to_have_text("Signed in with ChatGPT")
    expect(page.get_by_placeholder("Message Assistant")).to_be_visible()
    [assistant] = account.send(a.ListAgents()).agents
    assert (assistant.definition.model_provider, assistant.definition.model) == ("ChatGPT", MODEL)

    page.get_by_role("button", name="Create agent").click()
    dialog.get_by_label("Name").fill("Thinker")
    reasoning = page.get_by_role("combobox", name="Reasoning")
    reasoning.select_option("high")
    dialog.get_by_role("button", name="Create agent").click()
    page.get_by_role("group", name="Tabs").get_by_role("link", name="Settings").click()
    expect(reasoning).to_have_value("high")
    reasoning.select_option("low")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert account.send(a.ListAgents()).agents[0].definition.reasoning_level == "low"

    page.get_by_role("button", name="Model providers").click()
    expect(dialog).to_contain_text("signed in with ChatGPT")
    person.revoke()
    assert account.start(account.client.send, a.ListProviderModels(provider="ChatGPT")).exception()
    expect(dialog).to_contain_text("Sign-in expired")

    again = dialog.get_by_role("button", name="Sign in again")
    again.click()
    abandoned = link.get_attribute("href")
    dialog.get_by_role("button", name="Cancel").click()
    again.click()
    for auth_url in (abandoned, link.get_attribute("href")):
        dialog.get_by_label("Address after approving").fill(f" {approve(auth_url)} ")
        dialog.get_by_role("button", name="Finish sign-in").click()
        if auth_url == abandoned:
            expect(dialog.get_by_role("alert")).to_contain_text("another sign-in attempt")
    expect(dialog).to_contain_text("signed in with ChatGPT")
    [provider] = account.send(a.ListModelProviders()).providers
    assert provider.auth_status == "ok"


def test_a_server_on_plain_http_gets_no_key_but_takes_a_keyless_provider(page, model, tmp_path):
    # Short for 127.0.0.1, and so a name that reaches this machine without counting as local.
    settings = {"host": "127.1", "allowed_hosts": "127.0.0.1", "subscription_auth": True, "admit": "everyone"}
    with AgentsServer(tmp_path, **settings) as remote:
        name = f"127.1:{remote.port}"
        page.goto(routes.SETTINGS)
        page.get_by_label("Server address").fill(f"http://{name}")
        page.get_by_role("button", name="Add server").click()
        page.get_by_role("button", name="Make default").click()
        expect(page.locator(".sa-item", has_text=name).get_by_text("Default", exact=True)).to_be_visible()
        page.get_by_role("button", name="Model providers").click()
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text(f"On {name}.")

        dialog.get_by_role("button", name="OpenAI").click()
        expect(dialog.get_by_role("note")).to_contain_text("plain HTTP")
        expect(dialog.get_by_label("API key")).to_have_count(0)
        expect(dialog.get_by_role("button", name="Save provider")).to_be_disabled()
        expect(dialog.get_by_role("button", name="Sign in with ChatGPT")).to_have_count(0)

        dialog.get_by_role("button", name="Back").click()
        dialog.get_by_role("button", name="Custom", exact=True).click()
        dialog.get_by_label("Base URL").fill(model.base_url)
        dialog.get_by_role("button", name="Save provider").click()
        expect(dialog).to_contain_text("Custom · no key")
