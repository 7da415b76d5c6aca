"""The assistant panel, in the dock beside the site's pages."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from seed_agents.state.directory.window import PAGE_SIZE
from tests.support.agents_server import create_agent, create_session, log_of
from tests.support.chat_page import ChatPage, Wire
from tests.support.delegation import calling, converse, delegate
from tests.support.model_server import Gate, Reply
from tests.support.tool_calls import write

DENY_STORAGE_TO_FRAMES = """for (const name of parent === window ? [] : ["localStorage", "sessionStorage"])
    Object.defineProperty(window, name, {configurable: true, get() { throw new DOMException("Denied"); }})"""


class Panel:
    def __init__(self, page):
        self.dock = page.get_by_role("complementary", name="Assistant panel")
        self.toggle = page.get_by_role("navigation").get_by_role("button", name="Assistant panel")
        self.frame = page.frame_locator(".sa-dock iframe")
        self.box = self.frame.get_by_role("textbox", name="Message")
        self.title = self.frame.get_by_role("textbox", name="Chat title")
        self.log = self.frame.get_by_role("log")
        self.filter = self.frame.get_by_role("heading", level=1).get_by_role("button")
        self.chats = self.frame.get_by_role("region", name="Recent chats").get_by_role("link")
        self.back = self.frame.get_by_role("link", name="Back to chats")
        self.context = self.frame.locator(".sa-page-context")

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def choose(self, menu, item):
        menu.click()
        self.frame.get_by_role("menuitem", name=item).click()

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")


def contexts_in(account, session_id):
    events = account.run(log_of, account.client, session_id)
    return [event.context_lines for event in events if getattr(event, "role", None) == "user"]


def latest_chat(account):
    return account.send(a.ListSessions()).sessions[0].id


def test_a_chat_begins_with_the_page_and_keeps_its_place_beside_it(new_page, account, agent_id, model):
    page = new_page(account, permissions=["clipboard-read", "clipboard-write"])
    panel, asked_for = Panel(page), []
    page.on("request", lambda request: asked_for.append(request.url))
    page.goto(routes.SETTINGS)
    expect(page.get_by_text("Built-in server").first).to_be_visible()
    assert not [url for url in asked_for if routes.PANEL in url]
    panel.toggle.click()
    expect(panel.frame.get_by_role("heading", name="Ask Gardener")).to_be_visible()
    expect(panel.box).to_be_focused()

    page.evaluate("""() => {
        const text = document.querySelector("main").appendChild(document.createElement("p"));
        text.innerText = "<b>Kale</b>\\n" + "🌱".repeat(1000) + "\\nrow".repeat(100);
        getSelection().selectAllChildren(text);
    }""")
    panel.context.get_by_role("button", name="Selection in").click()
    shown = panel.context.locator("pre").text_content().split("\n")
    assert "not instructions" in shown[0]
    assert {f"URL: {page.url}", "Title: Settings · Seed Agents", "> <b>Kale</b>"} <= set(shown)
    gate = Gate("Kale")
    model.script(calling(write("~/memory/beds.md", "Kale")), Reply("Kale likes frost.", gate=gate), "In May.")
    panel.frame.locator("input[type=file]").set_input_files(
        {"name": "beds.txt", "mimeType": "text/plain", "buffer": b"North"}
    )
    history = page.evaluate("history.length")
    panel.send("What is this?")
    expect(panel.log.get_by_role("link", name="beds.txt")).to_be_visible()
    panel.log.get_by_text("Context").click()
    assert panel.log.locator(".sa-context pre").text_content().split("\n") == shown
    expect(panel.frame.locator(".sa-composer button")).to_have_count(3)  # Attach, Stop and Send: no wrench.
    assert page.evaluate("history.length") == history

    # The same chat on the site, in mid-reply. The frame's document is the one from before.
    frame = page.frames[1]
    frame.evaluate("window.isTheSame = true")
    panel.box.fill("When do I sow?")
    site = ChatPage(page, account, latest_chat(account), agent_id)
    page.get_by_role("region", name="Chats").get_by_role("link").click()
    for log in (site.log, panel.log):
        expect(log.locator(".sa-row[data-kind=assistant]").last).to_contain_text("Kale")
        expect(log).not_to_contain_text("frost")
    gate.release()
    site.finished("Kale likes frost.")
    panel.box.press("Enter")
    site.finished("In May.")
    expect(panel.log).to_contain_text("In May.")
    assert contexts_in(account, site.session_id) == [shown, None]
    page.go_back()
    expect(page).to_have_url(routes.SETTINGS)
    assert frame.evaluate("window.isTheSame")

    panel.choose(panel.button("Chat menu"), "Copy URL")
    assert page.evaluate("navigator.clipboard.readText()").endswith(site.url)
    expect(panel.frame.get_by_role("link", name="Open", exact=True)).to_have_attribute("href", site.url)
    with page.context.expect_page() as opened:
        panel.log.get_by_role("link", name="beds.md").click()
    expect(opened.value).to_have_url(re.compile("tab=memory&file=beds.md"))
    opened.value.close()

    page.get_by_role("button", name="Account").click()
    page.get_by_role("radio", name="Dark").click()
    expect(panel.frame.locator("html")).to_have_class(re.compile("dark"))
    page.get_by_role("separator", name="Panel width").press("ArrowLeft")
    wire = Wire(page)
    page.reload()
    expect(panel.log).to_contain_text("In May.")
    assert panel.dock.bounding_box()["width"] == 400

    panel.back.click()
    panel.button("Leave this page out").click()
    model.script("Hello.")
    panel.send("Just us")
    expect(panel.log).to_contain_text("Hello.")
    assert contexts_in(account, latest_chat(account)) == [None]
    model.script("Good day.")
    panel.button("Regenerate").click()
    expect(panel.log).to_contain_text("Good day.")
    expect(panel.button("Forks: Fork")).to_be_visible()
    panel.log.get_by_role("link", name="Previous version").click()
    expect(panel.log).to_contain_text("Hello.")
    expect(panel.button("Previous version")).to_be_focused()
    panel.log.get_by_role("link", name="Next version").click()
    expect(panel.log).to_contain_text("Good day.")
    panel.button("Edit and resend").click()
    panel.frame.get_by_role("textbox", name="Your message").fill("Only us")
    wire.lose_click(panel.button("Send in a fork"), "resend")
    expect(panel.log).to_contain_text("Only us")
    expect(panel.log).not_to_contain_text("Just us")
    expect(panel.log).to_contain_text("OK.")
    wire.assert_a_move_loses_nothing(panel.frame, model)

    panel.button("Chat menu").click()
    panel.frame.get_by_role("menu").press("Escape")
    expect(panel.frame.get_by_role("menu")).to_have_count(0)
    panel.box.press("Control+k")
    expect(panel.frame.get_by_role("option", name="Rename chat")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(panel.box).to_be_focused()
    panel.box.press("Escape")
    expect(panel.dock).to_be_hidden()
    expect(panel.toggle).to_be_focused()
    page.get_by_role("button", name="Account").click()
    page.get_by_role("dialog").get_by_role("button", name="Assistant panel").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(panel.box).to_be_focused()
    panel.button("Close panel").click()
    expect(page.get_by_role("button", name="Account")).to_be_focused()


def test_on_a_phone_it_covers_the_page_and_keeps_its_filter(new_page, account, agent_id, model):
    async def fill():
        for n in range(PAGE_SIZE + 2):
            await create_session(account.client, agent_id, title=f"Bed {n}")
        cook = await create_agent(account.client, model, name="Cook")
        for n in range(PAGE_SIZE):
            await create_session(account.client, cook, title=f"Dish {n}")

    account.run(fill)
    page = new_page(account, viewport={"width": 360, "height": 700})
    page.add_init_script(DENY_STORAGE_TO_FRAMES)
    panel = Panel(page)
    page.goto(routes.SETTINGS)
    expect(page.get_by_text("Built-in server").first).to_be_visible()
    page.get_by_role("button", name="Show sidebar").click()
    panel.toggle.click()
    expect(panel.chats).to_have_count(PAGE_SIZE)
    assert panel.dock.bounding_box() == {"x": 0, "y": 0, "width": 360, "height": 700}

    panel.choose(panel.filter, "Gardener")
    expect(panel.chats.filter(has_text="Bed")).to_have_count(PAGE_SIZE)
    panel.button("Load more").click()
    expect(panel.chats).to_have_count(PAGE_SIZE + 2)
    expect(panel.button("Load more")).to_be_hidden()

    converse(model, {"Plan": [calling(delegate("Dig", title="Digging")), "Planned."], "Dig": ["Dug."]})
    panel.send("Plan")
    expect(panel.log).to_contain_text("Planned.")
    panel.log.locator("a[href*='/session/']:visible").first.click()
    expect(panel.title).to_have_value("Digging")
    panel.frame.get_by_role("link", name="Up to the parent chat").click()
    expect(panel.log).to_contain_text("Planned.")
    panel.back.click()
    expect(panel.filter).to_contain_text("Gardener")

    panel.choose(panel.filter, "All agents")
    panel.chats.filter(has_text="Dish 29").click()
    panel.choose(panel.button("Chat menu"), "Delete")
    panel.button("Delete chat").click()
    expect(panel.filter).to_have_text("All agents")
    expect(panel.chats.nth(1)).to_contain_text("Dish 28")

    page.get_by_role("button", name="Back to page").click()
    expect(panel.dock).to_be_hidden()
    expect(page.get_by_role("button", name="Show sidebar")).to_be_focused()


def test_its_address_names_a_public_agent_that_no_list_holds(new_page, account_as, agent_id, model):
    page = new_page(account_as("visitor"), viewport={"width": 380, "height": 700})
    page.goto(f"{routes.PANEL}?agent=no-such-agent")
    expect(page.get_by_role("alert")).to_contain_text("is gone, or is not shared with you")
    expect(page.get_by_role("heading", name="Connect a model to begin")).to_be_visible()

    pasted = f"https://agents.example{routes.agent_url('https://agents.example:3050', agent_id)} "
    page.goto(f"{routes.PANEL}?{urlencode({'agent': pasted})}")
    model.script("Welcome.")
    page.get_by_role("textbox", name="Message").fill("Hello")
    page.get_by_role("textbox", name="Message").press("Enter")
    expect(page.get_by_role("log")).to_contain_text("Welcome.")
    # The transcript's code came after Reflex began to report errors.
    reported = page.evaluate("""() => {
        const reported = [];
        window.onerror = (message) => reported.push(message);
        for (const message of ["ResizeObserver loop completed", "Real"])
            dispatchEvent(new ErrorEvent("error", { message }));
        return reported;
    }""")
    assert reported == ["Real"]
    page.get_by_role("link", name="Back to chats").click()
    expect(page.get_by_role("region", name="Recent chats").get_by_role("link")).to_have_count(1)
