"""The header, and what shows in place of a chat."""

import re

import pytest
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from tests.support.agents_server import AgentsServer, create_agent, create_session
from tests.support.chat_page import ChatPage
from tests.support.product import Command, free_ports


def test_the_header_names_copies_and_deletes_the_chat(chat, account, model, agent_id):
    page = chat.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    chat.open()
    other_tab = ChatPage(page.context.new_page(), account, chat.session_id, agent_id).open()
    page.bring_to_front()
    header = page.locator(".sa-page-header")
    expect(header.get_by_role("link", name="Back to chats with Gardener")).to_be_visible()
    expect(header.get_by_role("link", name="New chat")).to_have_attribute("href", re.compile(agent_id))
    expect(header).to_contain_text(model.name)
    expect(page.get_by_text("No messages yet")).to_be_visible()

    chat.title.fill("  Beds & <borders>  ")
    chat.title.blur()
    expect(other_tab.title).to_have_value("Beds & <borders>")
    expect(page).to_have_title("Beds & <borders>")
    chat.title.fill("é" * 200)
    chat.title.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The title was not saved")

    def choose(item):
        page.get_by_role("button", name="Chat menu").click()
        page.get_by_role("menuitem", name=item).click()

    choose("Copy URL")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    expect(page.locator(".sa-toast")).to_have_text("Copied")
    page.context.clear_permissions()
    page.context.grant_permissions([])
    choose("Copy URL")
    expect(page.locator(".sa-toast")).to_contain_text("Not copied")
    choose("Delete")
    page.get_by_role("button", name="Cancel").click()
    assert account.send(a.ListSessions()).sessions
    choose("Delete")
    page.get_by_role("button", name="Delete chat").click()
    page.wait_for_url(f"**/agent/{agent_id}?*")
    assert not account.send(a.ListSessions()).sessions
    expect(other_tab.page.get_by_text("Chat not found")).to_be_visible()
    other_tab.send("Too late")
    expect(other_tab.not_sent).to_be_visible()
    expect(other_tab.draft).to_have_value("Too late")


def test_another_accounts_chat_is_not_found(chat, new_page, new_account):
    page = new_page(new_account())
    page.goto(chat.url)
    expect(page.get_by_text("Chat not found")).to_be_visible()
    expect(page.get_by_role("textbox")).to_have_count(0)


@pytest.fixture
def own_server(tmp_path):
    """An agents server that a test may stop, and a site in front of it."""
    [port] = free_ports(1)
    with AgentsServer(tmp_path / "server") as server:
        env = {"SEED_AGENT_SERVER_URL": server.url}
        with Command("web", "--port", port, "--data-dir", tmp_path / "web", "--no-browser", env=env) as site:
            site.read_link()
            yield server, f"http://127.0.0.1:{port}"
        assert "Traceback" not in site.stderr, site.stderr


def test_a_server_that_is_down_loses_no_message(own_server, new_page, account, model):
    server, site_url = own_server
    account.client = server.client(account.key)
    agent_id = account.run(create_agent, account.client, model)
    session_id, other_id = (account.run(create_session, account.client, agent_id) for _ in range(2))
    chat = ChatPage(new_page(account, base_url=site_url), account, session_id, agent_id).open()

    server.kill()
    expect(chat.page.get_by_text("Reconnecting…")).to_be_visible()
    chat.send("Hello")
    expect(chat.not_sent).to_contain_text("Could not reach the agents server")
    expect(chat.draft).to_have_value("Hello")
    other = ChatPage(chat.page.context.new_page(), account, other_id, agent_id)
    other.page.goto(other.url)
    expect(other.page.get_by_text("Server unreachable")).to_be_visible()

    server.start()
    expect(other.title).to_be_visible()
    expect(chat.page.get_by_text("Reconnecting…")).to_be_hidden()
    chat.box.press("Enter")
    chat.finished("OK.")
    assert chat.stored_questions() == ["Hello"]
