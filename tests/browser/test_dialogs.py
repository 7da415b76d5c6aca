import socket

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from tests.support.agents_server import PROVIDER
from tests.support.model_server import scripted_model


def test_providers_are_added_edited_and_removed(page, account, agent_id):
    model = scripted_model(api_key="sk-one")
    page.goto("/")
    page.get_by_role("button", name="Model providers").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".sa-provider-grid button")).to_have_count(9)
    logos = dialog.locator(".sa-provider-grid .sa-provider-logo")
    assert len(set(logos.evaluate_all("all => all.map((each) => getComputedStyle(each).maskImage)"))) == 9

    dialog.get_by_role("button", name="Custom", exact=True).click()
    dialog.get_by_label("Base URL").fill(model.base_url)
    dialog.get_by_label("API key").fill("sk-one")
    dialog.get_by_label("Name").fill(PROVIDER)
    dialog.get_by_role("button", name="Save provider").click()
    expect(dialog.get_by_role("alert")).to_contain_text(f"already have a provider named {PROVIDER}")
    dialog.get_by_label("Name").fill("Work <b>")
    dialog.get_by_role("button", name="Save provider").click()

    moved = scripted_model(api_key="sk-one")
    dialog.get_by_role("button", name="Edit Work <b>").click()
    expect(dialog.get_by_label("Base URL")).to_have_value(model.base_url)
    dialog.get_by_label("Base URL").fill(moved.base_url.replace("127.0.0.1", "localhost"))
    dialog.get_by_role("button", name="Save provider").click()
    expect(dialog.get_by_role("alert")).to_contain_text("saved key may be for another address")
    assert moved.requests == []
    dialog.get_by_label("Base URL").fill(moved.base_url)
    dialog.get_by_role("button", name="Save provider").click()
    dialog.get_by_role("button", name="Remove Work <b>").click()
    assert moved.requests, "the saved key was kept, and checked at the same host"

    page.get_by_role("alertdialog").get_by_role("button", name="Remove").click()
    expect(dialog.get_by_text("Work <b>")).to_have_count(0)
    assert [provider.name for provider in account.send(a.ListModelProviders()).providers] == [PROVIDER]


def test_a_slow_check_leaves_alone_the_form_opened_since(page, account, agent_id):
    page.goto("/")
    page.get_by_role("button", name="Model providers").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Custom", exact=True).click()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        dialog.get_by_label("Base URL").fill(f"127.0.0.1:{silent.getsockname()[1]}")
        dialog.get_by_role("button", name="Save provider").click()
        with silent.accept()[0]:
            dialog.get_by_role("button", name="Back").click()
            dialog.get_by_role("button", name="Anthropic").click()
            expect(dialog.get_by_role("heading")).to_have_text("Add Anthropic")
            dialog.get_by_label("API key").fill("half typed")
    expect(dialog.get_by_role("alert")).to_contain_text("Custom: ")
    expect(dialog.get_by_role("heading")).to_have_text("Add Anthropic")
    expect(dialog.get_by_label("API key")).to_have_value("half typed")


def test_an_input_method_and_a_stray_click_leave_a_dialog_open(page, agent_id):
    page.goto("/")
    page.get_by_role("button", name="Create agent").click()
    name = page.get_by_label("Name")
    name.fill("天気")
    for event in ({"isComposing": True}, {"keyCode": 229}):
        name.dispatch_event("keydown", {"key": "Escape", **event})
    page.mouse.click(5, 5)
    # The reply to this shows that anything sent before it has been handled.
    page.get_by_role("button", name="Add a provider").click()
    page.get_by_role("dialog", name="Model providers").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog", name="Create agent").get_by_label("Name")).to_have_value("天気")
    expect(page.get_by_text("Keys are stored")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("button", name="Create agent")).to_be_focused()

    page.reload()
    page.get_by_role("button", name="Create agent").click()
    expect(name).to_have_value("天気")


def test_a_refused_agent_keeps_its_form(page, account, agent_id):
    page.set_viewport_size({"width": 1024, "height": 500})
    page.goto("/")
    page.get_by_role("button", name="Create agent").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".sa-embed")).to_be_attached()
    expect(dialog.get_by_role("button", name="Create agent")).to_be_in_viewport(ratio=1)
    dialog.get_by_label("System prompt").fill("Carefully written.")
    for name, problem in (("   ", "needs a name"), ("n" * 300, "256 bytes")):
        dialog.get_by_label("Name").fill(name)
        dialog.get_by_role("button", name="Create agent").click()
        expect(dialog.get_by_role("alert")).to_contain_text(problem)
    expect(dialog.locator("[name=prompt]")).to_have_value("Carefully written.")

    dialog.get_by_label("Name").fill("Careful")
    dialog.get_by_label("Thoroughness").select_option("deep")
    dialog.get_by_role("button", name="Create agent").click()
    expect(page.get_by_placeholder("Message Careful")).to_be_visible()
    page.get_by_role("button", name="New agent").click()
    expect(dialog.get_by_label("Name")).to_have_value("")
    definition = account.send(a.ListAgents()).agents[0].definition
    assert (definition.thoroughness, definition.tools) == (
        "deep",
        ["search", "web_search", "execute", "publish"],
    )
