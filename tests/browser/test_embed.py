"""The example page on another site, in a browser that partitions storage and blocks third-party cookies."""

import gzip
import json
from contextlib import closing
from io import BytesIO

import httpx2
import pytest
from PIL import Image
from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.chromium import launch_for_tests
from tests.support.host_site import HostSite
from tests.support.product import ForkedProduct, environment_for


@pytest.fixture(scope="module")
def browser(playwright):
    with launch_for_tests(playwright, "--test-third-party-cookie-phaseout") as running:
        yield running


@pytest.fixture(scope="module")
def listed():
    with closing(HostSite()) as running:
        yield running


@pytest.fixture(scope="module")
def product(tmp_path_factory, listed, seed_site):
    env = environment_for(seed_site.server_settings)
    origins = ["--embed-origins", f" {listed.url.upper()}/ "]
    with ForkedProduct(tmp_path_factory.mktemp("embed") / "data", *origins, env=env) as running:
        yield running
    assert "Traceback" not in running.stderr, running.stderr


@pytest.fixture
def host(listed, product):
    listed.product_url, listed.agent_id, listed.head = product.url, "", ""
    return listed


@pytest.fixture
def public_agent(account, agent_id):
    account.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
    account.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=True))
    return agent_id


def launcher(page):
    return page.get_by_role("button", name="Assistant", exact=True)


def open_panel(page):
    launcher(page).click()
    return page.locator("seed-agents iframe").element_handle().content_frame()


def chat(panel, model, question, answer):
    """Returns all that the model was given."""
    model.script(answer)
    box = panel.get_by_role("textbox", name="Message")
    box.fill(question)
    box.press("Enter")
    expect(panel.get_by_role("log").get_by_text(answer)).to_be_visible()
    asked = (json.dumps(request.body) for request in reversed(model.requests))
    return next(body for body in asked if question in body and '"tools"' in body)


def picture():
    Image.new("RGB", (8, 8), "green").save(file := BytesIO(), "PNG")
    return "image/png", file.getvalue()


def test_a_visitor_signs_in_by_popup_and_chats_through_a_route_change(
    guest_page, host, product, account, agent_id, model
):
    page, requested, complaints = guest_page, [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.goto(f"{host.url}/?page=planting&access_token=hunter2#id_token=hunter2", wait_until="networkidle")
    expect(launcher(page)).to_have_attribute("aria-expanded", "false")
    assert [url for url in requested if url.startswith(product.url)] == [f"{product.url}/embed.js"]
    assert len(gzip.compress(httpx2.get(f"{product.url}/embed.js", trust_env=False).content)) < 5000
    assert complaints == []
    steps = page.evaluate("history.length")

    panel = open_panel(page)
    expect(panel.get_by_role("button", name="Sign in")).to_be_enabled()
    expect(panel.get_by_role("button", name="Chat as a guest")).to_have_count(0)
    assert panel.evaluate("document.cookie = 'third=party; SameSite=None; Secure', document.cookie") == ""
    with page.expect_popup() as opened:
        panel.get_by_role("button", name="Sign in").click()
    popup = opened.value
    popup.get_by_role("tab", name="Recovery words").click()
    popup.get_by_role("textbox", name="Recovery words").fill(account.words)
    popup.get_by_role("button", name="Sign in", exact=True).click()
    expect(popup.get_by_role("main").filter(has_text="Use your account")).to_contain_text(host.url)
    with popup.expect_event("close"):
        popup.get_by_role("button", name="Allow").click()

    expect(panel.get_by_role("button", name="Planting a pear tree")).to_be_visible()
    page.get_by_role("link", name="Pruning").click()
    page.evaluate(
        "location.hash = 'id_token=hunter2'; history.replaceState(0, '', '?page=pruning&key=hunter2#hunter2')"
    )
    page.get_by_role("button", name="Ask about my garden").click()
    page.get_by_text("Never remove more").select_text()
    expect(panel.get_by_role("button", name="Selection in Pruning in winter")).to_be_visible()

    # Messages of the right shape, from windows that are not the other side.
    panel.evaluate("postMessage({seedAgents: 'context', context: {title: 'Forged'}}, '*')")
    page.evaluate("postMessage({seedAgents: 'close'}, '*')")
    given = chat(panel, model, "How much may I cut?", "A quarter at most.")
    for fact in (f"{host.url}/?page=pruning\\n", "Pruning in winter", "quarter of the crown", "clay soil"):
        assert fact in given
    assert "hunter2" not in given
    assert "Forged" not in given

    page.get_by_role("link", name="Planting").click()
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Attach a file").click()
    kind, content = picture()
    chooser.value.set_files({"name": "pear.png", "mimeType": kind, "buffer": content})
    assert "Planting a pear tree" not in chat(panel, model, "And this one?", "It looks well.")
    shown = panel.get_by_role("log").get_by_role("img", name="pear.png")
    expect(shown).to_have_js_property("naturalWidth", 8)
    with page.expect_download() as download:
        shown.click()
    assert download.value.path().read_bytes() == content
    loading = "(src) => Object.assign(new Image(), {src}).decode().then(() => true, () => false)"
    address = f"{product.url}{shown.get_attribute('src')}&again"
    assert not page.evaluate(loading, address)
    assert panel.evaluate(loading, address)

    assert page.evaluate("[history.length, localStorage.length, sessionStorage.length]") == [steps + 3, 0, 0]
    page.reload()
    panel = open_panel(page)
    expect(panel.get_by_text("How much may I cut?").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(launcher(page)).to_have_attribute("aria-expanded", "false")
    expect(launcher(page)).to_be_focused()


def test_a_guest_chats_in_one_click_on_a_phone(new_page, host, public_agent, model):
    host.agent_id = public_agent
    page = new_page(viewport={"width": 360, "height": 680})
    page.goto(host.url)
    page.get_by_text("Dig a hole").select_text()
    launcher(page).click()
    frame = page.locator("seed-agents iframe")
    panel = frame.content_frame
    panel.get_by_role("button", name="Chat as a guest").click()
    given = chat(panel, model, "When do I plant?", "In winter.")
    assert "twice as wide as the roots" in given
    assert frame.bounding_box()["width"] == 360
    page.get_by_role("button", name="Back to page").click()
    expect(frame).to_be_hidden()

    # A password that its owner has revealed is in an ordinary field.
    page.evaluate("""() => {
        const field = document.body.appendChild(document.createElement("input"));
        field.value = "hunter2";
        field.select();
        SeedAgents.setContext({title: "Sign-up"});
        SeedAgents.open();
    }""")
    panel.get_by_role("link", name="Back to chats").click()
    expect(panel.get_by_role("button", name="Page Sign-up")).to_be_visible()
    panel.get_by_role("heading", level=1).get_by_role("button").click()
    panel.get_by_role("menuitem", name="All agents").click()
    expect(panel.get_by_role("region", name="Recent chats").get_by_role("link")).to_contain_text("Gardener")
    page.reload()
    launcher(page).click()
    expect(panel.get_by_role("heading", level=1)).to_contain_text("Gardener")
    expect(panel.get_by_role("region", name="Recent chats").get_by_role("link")).to_have_count(1)
    assert "When do I plant?" not in chat(panel, model, "How deep?", "A spade deep.")
    model.script("Two spades deep.")
    panel.get_by_role("button", name="Regenerate").click()
    expect(panel.get_by_role("log")).to_contain_text("Two spades deep.")
    panel.get_by_role("link", name="Back to chats").click()
    panel.get_by_role("link", name="Search").click()
    panel.get_by_role("searchbox").fill("winter")
    panel.get_by_role("link", name="In winter.").click()
    expect(panel.get_by_role("log")).to_contain_text("When do I plant?")
    panel.get_by_role("link", name="Back to chats").click()
    panel.get_by_role("button", name="Account").click()
    expect(panel.get_by_role("dialog", name="Account")).to_contain_text("you cannot return to these chats")


def test_a_seed_page_names_its_space_and_what_is_open(
    guest_page, host, product, seed_site, account, public_agent, model
):
    listing = {"agentServerUrl": product.server_url, "spaceAgents": {public_agent: 0}}
    seed_site.publish_document(account.key, "", name="Orchard", **listing)
    host.head = f'<meta name="hypermedia_id" content="hm://{account.id}/pears">'
    guest_page.goto(f"{host.url}/pears/:comments/{account.id}/zTime?panel=activity/versions#Blk-1234[3:9]")
    guest_page.get_by_text("Dig a hole").select_text()
    panel = open_panel(guest_page)
    panel.get_by_role("button", name="Chat as a guest").click()
    expect(panel.get_by_role("button", name="Selection in")).to_be_visible()
    guest_page.evaluate("document.querySelector('article').dataset.seedAgentsPrivate = ''")
    expect(panel.get_by_role("button", name="Page Planting")).to_be_visible()
    given = chat(panel, model, "What is this?", "A comment on pears.")
    facts = (f"hm://{account.id}/pears", "comments", "activity", f"{account.id}/zTime", "Blk-1234", "3:9")
    for fact in facts:
        assert f": {fact}" in given


def test_an_unlisted_site_is_refused_and_told_why(guest_page, host, product):
    page, complaints = guest_page, []
    page.on("console", lambda message: complaints.append(message.text))

    def refused(path):
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            adding = "(src) => document.body.append(Object.assign(document.createElement('iframe'), {src}))"
            page.evaluate(adding, product.url + path)

    with closing(HostSite()) as unlisted:
        unlisted.product_url = product.url
        page.goto(unlisted.url)
        page.get_by_role("button", name="Ask about my garden").click()
        assert f"--embed-origins {unlisted.url}" in complaints[0]
        expect(page.locator("seed-agents")).to_have_count(0)
        refused(routes.PANEL)
    page.goto(host.url)
    refused(routes.INDEX)
