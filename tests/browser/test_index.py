import re

from playwright.sync_api import expect

from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import AgentsServer, create_agent, message
from tests.support.model_server import Gate, Reply, scripted_model
from tests.support.product import Product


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


def test_servers_are_merged_in_order_and_a_dead_one_holds_up_nothing(new_page, account, model, tmp_path):
    with AgentsServer(tmp_path / "remote") as remote:
        dead = f"{remote.url}/nothing-here"
        with Product(tmp_path / "data", env={"SEED_AGENT_SERVER_URL": f"{remote.url}/, {dead}"}) as product:
            clients = [AgentsClient(url, account.key) for url in (product.server_url, remote.url)]
            agents = [account.run(create_agent, client, model) for client in clients]
            for number in range(80):
                side = int(number % 3 == 0)
                account.run(
                    clients[side].send, a.CreateSession(agent_id=agents[side], title=f"Chat {number}")
                )
            page = new_page(account, base_url=product.url)
            page.goto("/")
            expect(page.get_by_role("alert")).to_contain_text("nothing-here")
            expect(recent(page).locator("strong")).to_have_text([f"Chat {n}" for n in range(79, 34, -1)])
            page.get_by_role("button", name="Load more").click()
            expect(recent(page).locator("strong")).to_have_text([f"Chat {n}" for n in range(79, -1, -1)])
            expect(page.get_by_role("button", name="Load more")).to_have_count(0)

            page.get_by_role("button", name="Servers").click()
            expect(page.get_by_role("menu")).to_contain_text(
                re.compile("Built-in server.*Online.*Unreachable")
            )
            for client in clients:
                account.run(client.aclose)


def test_a_link_cannot_make_us_sign_for_an_unlisted_server(page, agent_id, session_id):
    stranger = scripted_model()
    for url in (
        routes.agent_url(stranger.base_url, agent_id),
        routes.session_url(stranger.base_url, session_id, agent_id),
    ):
        page.goto(url)
        expect(page.get_by_text("is not one of your servers")).to_be_visible()
    assert stranger.requests == []


def test_addresses_that_lead_nowhere_say_so(page, product, agent_id):
    page.goto(routes.agent_url(product.server_url, "gone"))
    expect(page.get_by_text("This agent cannot be opened")).to_be_visible()
    page.goto("/hm/agents/no/such/page")
    page.get_by_role("link", name="Go to your chats").click()
    expect(page.get_by_placeholder("Message Gardener")).to_be_visible()
    page.goto(routes.agent_url(product.server_url, agent_id).replace("?", "/?"))
    expect(page.get_by_role("heading", name="Gardener", level=1)).to_be_visible()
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
    expect(page.get_by_role("heading", name="Gardener", level=1)).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()
