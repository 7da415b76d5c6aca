import re
import socket

import pytest
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import AgentsServer, create_agent, message
from tests.support.model_server import Gate, Reply, scripted_model
from tests.support.product import Command, free_ports


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    with AgentsServer(tmp_path_factory.mktemp("remote")) as running:
        yield running


@pytest.fixture
def remote_client(remote, account):
    client = remote.client(account.key)
    yield client
    account.run(client.aclose)


def notice(page):
    return page.get_by_role("status").filter(has_text="Trying again")


def add_server(page, pasted):
    page.get_by_label("Server address").fill(pasted)
    page.get_by_role("button", name="Add server").click()


def recent(page):
    return page.get_by_role("region", name="Recent chats")


def test_the_list_follows_the_server_without_a_reload(page, account, agent_id, model):
    page.goto("/")
    expect(recent(page)).to_contain_text("No chats yet")
    first, _ = (
        account.send(a.CreateSession(agent_id=agent_id, title=title)).session_id
        for title in ("One", "<i>Two")
    )
    expect(recent(page).locator("strong")).to_have_text(["<i>Two", "One"])
    expect(recent(page).locator(".sa-agent-chip")).to_contain_text(["Gardener"] * 2)

    model.script(Reply("Slowly now", gate=(gate := Gate(after="Slowly"))))
    other_tab = page.context.new_page()
    other_tab.goto(routes.session_url(account.client.address.url, first, agent_id))
    other_tab.get_by_role("textbox", name="Message").fill("Hello")
    other_tab.keyboard.press("Enter")
    expect(recent(page).locator("strong")).to_have_text(["One", "<i>Two"])
    expect(recent(page).get_by_role("img", name="Working")).to_be_visible()
    gate.release()
    expect(recent(page).get_by_role("img", name="Working")).to_have_count(0)

    account.send(a.DeleteSession(session_id=first))
    expect(recent(page).locator("strong")).to_have_text(["<i>Two"])


def test_a_new_chat_goes_to_the_chosen_agent(page, account, agent_id):
    other = scripted_model("From the cook.")
    account.run(lambda: create_agent(account.client, other, name="Cook"))
    session_id = account.send(a.CreateSession(agent_id=agent_id)).session_id
    account.send(message(session_id, "Earlier"))
    other.script("From the cook.")
    page.goto("/")
    page.get_by_placeholder("Message Gardener").fill("Soup?")
    page.get_by_label("Agent", exact=True).select_option(label="Cook")
    page.get_by_placeholder("Message Cook").press("Enter")
    expect(page.get_by_text("From the cook.")).to_be_visible()
    assert f"agent={agent_id}" not in page.url


def test_two_servers_are_added_merged_lost_and_removed(page, account, agent_id, model, remote, remote_client):
    agents = [agent_id, account.run(create_agent, remote_client, model)]
    on_remote = {number for number in range(130) if number % 3}
    for number in range(130):
        client, agent = (remote_client, agents[1]) if number in on_remote else (account.client, agents[0])
        account.run(client.send, a.CreateSession(agent_id=agent, title=f"Chat {number}"))
    titles, more = recent(page).locator("strong"), page.get_by_role("button", name="Load more")
    name, newest_first = remote_client.address.name, range(129, -1, -1)
    page.goto("/")
    expect(titles).to_have_count(30)

    settings = page.context.new_page()
    settings.goto("/")
    settings.get_by_role("button", name="Servers").click()
    settings.get_by_role("menuitem", name="Manage Agent Servers").click()
    add_server(settings, f" {name}/api/health ")
    expect(settings.get_by_label("Server address")).to_have_value("")
    expect(titles).to_have_text([f"Chat {n}" for n in newest_first[:30]])
    expect(page.get_by_label("Agent", exact=True)).to_contain_text(f"Gardener · {name}")
    expect(page.get_by_role("navigation").get_by_role("link", name="Gardener Built-in")).to_be_visible()

    remote.kill()
    expect(notice(page)).to_contain_text(name)
    more.click()
    read = sorted(on_remote)[-30:]
    expect(titles).to_have_text([f"Chat {n}" for n in newest_first if n in read or n not in on_remote][:60])
    remote.start()
    expect(notice(page)).to_have_count(0)
    for count in (60, 90, 120):
        expect(titles).to_have_text([f"Chat {n}" for n in newest_first[:count]])
        more.click()
    expect(titles).to_have_count(130)
    expect(more).to_have_count(0)

    settings.get_by_role("button", name="Make default").click()
    expect(settings.locator(".sa-item", has_text=name).get_by_text("Default", exact=True)).to_be_visible()
    page.get_by_role("button", name="Create agent").click()
    expect(page.get_by_role("dialog").get_by_role("combobox", name="Server")).to_have_value(remote.url)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Servers").click()
    page.get_by_role("menuitem", name=f"Open Server {name}").click()
    expect(page.get_by_role("main").get_by_role("region", name="Agents")).to_contain_text("protocol 2")
    expect(titles).to_have_text([f"Chat {n}" for n in reversed(read)])
    settings.get_by_role("button", name=f"Remove {name}").click()
    settings.get_by_role("alertdialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("button", name="Add this server")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link", name="Gardener")).to_have_count(1)


def test_an_agent_moves_to_a_server_added_from_a_link(page, account, agent_id, model, remote, remote_client):
    there = account.run(lambda: create_agent(remote_client, model, name="Cook"))
    account.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="beds/north.md", content="Kale"))
    page.goto(routes.agent_url(remote.url, there))
    page.get_by_role("button", name="Add this server").click()
    expect(page.get_by_role("heading", name="Cook", level=1, exact=True)).to_be_visible()

    page.goto("/")
    page.get_by_role("button", name="Agents", exact=True).click()
    page.get_by_role("menuitem", name="Gardener Built-in server").click()
    page.get_by_role("group", name="Tabs").get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Move to…").click()
    page.get_by_role("menuitem", name=remote_client.address.name).click()
    page.get_by_role("button", name="Move agent").click()
    expect(page).to_have_url(re.compile(f"%3A{remote.port}$"))
    expect(page.get_by_role("heading", name="Gardener", level=1, exact=True)).to_be_visible()
    assert agent_id not in [agent.id for agent in account.send(a.ListAgents()).agents]
    [moved] = [each.id for each in account.run(remote_client.send, a.ListAgents()).agents if each.id != there]
    read = a.ReadAgentMemoryFile(agent_id=moved, path="beds/north.md")
    assert account.run(remote_client.send, read).file.content == "Kale"


def test_a_server_that_never_answers_holds_up_nothing(page, account, agent_id):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        name = f"127.0.0.1:{silent.getsockname()[1]}"
        page.goto(routes.SETTINGS)
        add_server(page, "my server")
        expect(page.get_by_role("alert")).to_contain_text("not a server's address")
        add_server(page, name)
        expect(page.get_by_role("alert")).to_contain_text("did not answer in time")
        page.get_by_role("button", name="Add it anyway").click()
        expect(page.get_by_text("Checking")).to_be_visible()
        page.get_by_role("link", name="New chat").click()
        account.send(a.CreateSession(agent_id=agent_id, title="Unhindered"))
        expect(recent(page)).to_contain_text("Unhindered")
    expect(notice(page)).to_contain_text(name)
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Servers").click()
    expect(page.locator(".sa-server-heading")).to_have_text(["Built-in server", f"{name}Unreachable"])


def test_the_site_alone_asks_for_a_server_and_then_a_model(new_page, account, remote, tmp_path):
    [port] = free_ports(1)
    with Command("web", "--port", port, "--data-dir", tmp_path / "site", "--no-browser") as site:
        site.read_link()
        page = new_page(account, base_url=f"http://127.0.0.1:{port}")
        page.goto("/")
        page.get_by_role("button", name="Add a server").click()
        add_server(page, routes.server_page_url(remote.url).replace("/hm", "site.example/hm"))
        expect(page.get_by_text("Online")).to_be_visible()
        page.get_by_role("link", name="New chat").click()
        page.get_by_role("button", name="Custom", exact=True).click()
        page.get_by_label("Base URL").fill(scripted_model().base_url)
        page.get_by_role("button", name="Save provider").click()
        expect(page.get_by_role("heading", name="No agents yet")).to_be_visible()


def test_a_link_cannot_make_us_sign_for_an_unlisted_server(page, agent_id, session_id):
    stranger = scripted_model()
    for url in (
        routes.agent_url(stranger.base_url, agent_id),
        routes.session_url(stranger.base_url, session_id, agent_id),
        routes.server_page_url(stranger.base_url),
    ):
        page.goto(url)
        expect(page.get_by_text(f"It leads to {stranger.base_url}.")).to_be_visible()
    assert stranger.requests == []
    page.get_by_role("link", name="Go to your chats").click()
    expect(page.get_by_placeholder("Message Gardener")).to_be_visible()


def test_addresses_that_lead_nowhere_say_so(page, product, agent_id):
    page.goto(routes.agent_url(product.server_url, "gone"))
    expect(page.get_by_text("This agent cannot be opened")).to_be_visible()
    page.goto(f"{routes.SERVER}?url=nonsense")
    expect(page.get_by_text("This link names no server")).to_be_visible()
    page.goto("/hm/agents/no/such/page")
    page.get_by_role("link", name="Go to your chats").click()
    expect(page.get_by_placeholder("Message Gardener")).to_be_visible()
    page.goto(routes.agent_url(product.server_url, agent_id).replace("?", "/?"))
    expect(page.get_by_role("heading", name="Gardener", level=1, exact=True)).to_be_visible()
    page.goto("/hm/agents/")
    expect(page.get_by_placeholder("Message Gardener")).to_be_visible()


def test_on_a_phone_the_sidebar_is_a_drawer(new_page, account, agent_id):
    page = new_page(account, viewport={"width": 360, "height": 640})
    page.goto("/")
    expect(page.get_by_placeholder("Message Gardener")).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Show sidebar").click()
    page.get_by_role("navigation").get_by_role("link", name="Gardener").click()
    expect(page.get_by_role("heading", name="Gardener", level=1, exact=True)).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()
