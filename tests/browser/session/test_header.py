import re

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ModelChoice, ProviderConfig
from tests.support.agents_server import PROVIDER, create_agent, create_session
from tests.support.chat_page import ChatPage
from tests.support.model_server import scripted_model


def test_a_writer_sees_the_prompt_and_changes_how_this_chat_runs(page, account):
    model, other = scripted_model(names=("scripted", "larger")), scripted_model(names=("local",))
    config = ProviderConfig(type="custom", base_url=other.base_url)
    account.send(a.SetModelProvider(name="Other", provider=config))
    account.send(a.SetSecret(name="key", value=b"unused"))
    account.send(
        a.SetModelProvider(
            name="OpenAI", provider=ProviderConfig(type="openai", secret_refs={"apiKey": "key"})
        )
    )
    enabled = [ModelChoice(provider="OpenAI", model="gpt-5")]
    agent_id = account.run(lambda: create_agent(account.client, model, enabled_models=enabled))
    chat = ChatPage(page, account, account.run(create_session, account.client, agent_id), agent_id).open()
    badge = page.get_by_role("button", name="Model:")
    choose = page.get_by_role("combobox", name="Model", exact=True)

    def stored():
        return account.send(a.GetSession(session_id=chat.session_id)).session

    expect(badge).to_be_visible()
    page.keyboard.press("Control+k")
    page.keyboard.type("switch model")
    page.get_by_role("option", name="Model of this chat").click()
    choose.select_option(label="gpt-5 (OpenAI)")
    page.get_by_role("combobox", name="Reasoning").select_option("high")
    expect(badge).to_have_text("gpt-5 · high")
    choose.select_option(label="larger")
    expect(badge).to_have_text("larger")
    expect(page.get_by_role("combobox", name="Reasoning")).to_be_hidden()
    assert stored().model_override == ModelChoice(provider=PROVIDER, model="larger")
    page.get_by_role("combobox", name="List the models of").select_option("Other")
    expect(page.get_by_text("Nothing changes until you choose a model.")).to_be_visible()
    expect(badge).to_have_text("larger")
    choose.select_option(label="local (Other)")
    expect(badge).to_have_text("local")
    page.keyboard.press("Escape")
    chat.send("Hello")
    chat.finished("OK.")
    assert other.turns[-1].body["model"] == "local"

    page.get_by_role("button", name="System prompt").click()
    assert (
        page.get_by_role("dialog").locator("pre").text_content()
        == f"{other.turns[-1].messages[0]['content']}\n"
    )
    page.keyboard.press("Escape")

    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_role("button", name="Thoroughness: Normal").click()
    page.get_by_role("combobox", name="Thoroughness").select_option("deep")
    expect(page.get_by_role("button", name="Thoroughness: Deep")).to_be_visible()
    page.keyboard.press("Escape")
    badge.click()
    choose.select_option(label="Agent’s default (scripted)")
    expect(badge).to_have_accessible_name(re.compile("scripted$"))
    assert (stored().model_override, stored().thoroughness) == (None, "deep")

    header = page.locator(".sa-page-header")
    assert header.evaluate("line => [line.scrollWidth <= 360, line.offsetHeight]") == [True, 48]
    assert chat.title.bounding_box()["width"] > 100
