"""The command palette, the shortcuts and the mark in the tab's title."""

import re
from pathlib import Path

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from seed_agents.state.directory.window import PAGE_SIZE
from tests.support.agents_server import definition
from tests.support.approving import ask_first
from tests.support.chat_page import ChatPage, Wire
from tests.support.composing import with_editor
from tests.support.delegation import calling
from tests.support.model_script import Gate, HttpError, Reply
from tests.support.tool_calls import write

ROOT = Path(__file__).parents[2]


class Palette:
    def __init__(self, page):
        self.page = page
        self.dialog = page.get_by_role("dialog", name="Command palette")
        self.box = self.dialog.get_by_role("combobox")
        self.active = self.dialog.get_by_role("option", selected=True)

    def ask(self, query):
        self.page.keyboard.press("Control+k")
        self.page.keyboard.type(query)

    def run(self, query, label):
        self.ask(query)
        expect(self.active.locator("bdi")).to_have_text(label)
        self.page.keyboard.press("Enter")

    def group(self, name):
        return self.dialog.get_by_role("group", name=name, exact=True).locator("bdi")


def press(page, **event):
    """A key of a layout, or of an input method, that Playwright does not have."""
    page.evaluate(
        "(init) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', init))",
        event | {"bubbles": True, "cancelable": True},
    )


def test_the_manual_lists_every_shortcut():
    table = (ROOT / "components/seed_agents_ui/browser/shortcuts.ts").read_text()
    manual = (ROOT / "docs/keyboard.md").read_text().partition("| Key | Does |")[2].partition("\n\n")[0]
    bound = re.findall(r'name: "(.+?)", key: "(.+?)"(, mod)?', table)
    assert re.findall(r"\| (\S+) \| (.+) \|", manual) == [
        ("Ctrl+" * bool(mod) + key[:3].title(), name) for name, key, mod in bound
    ]


def test_the_palette_goes_anywhere_and_runs_commands(new_page, account, agent_id, session_id, model):
    account.send(a.CreateAgent(definition=definition(model.name, name="Pâtissier")))
    old = account.send(a.CreateSession(agent_id=agent_id, title="Quince jelly")).session_id
    model.script("Simmer the quinces for an hour.")
    account.send(a.MessageSession(session_id=old, content=[a.TextPart(text="How long?")]))
    for number in range(PAGE_SIZE - 2):
        account.send(a.CreateSession(agent_id=agent_id, title=f"Bun {number}"))
    for number in range(2):
        account.send(a.CreateSession(agent_id=agent_id, title=f"Loaf {number}"))
    page = new_page(account, permissions=["clipboard-read", "clipboard-write"])
    wire, palette, scripts = Wire(page), Palette(page), []
    page.on("request", lambda request: scripts.append(request.url))
    chat = ChatPage(page, account, session_id, agent_id).open()
    with_editor(chat.box)
    expect(page.get_by_role("link", name="Loaf 1")).to_be_visible()
    chat.box.press_sequentially("ac")
    chat.box.press("ArrowLeft")
    assert not any("palette_results" in url for url in scripts)

    # With no round trip: it opens, lists what the page has, and gives the caret back.
    wire.lose_sent = lambda frame: True
    palette.ask("loaf")
    expect(palette.group("Chats")).to_have_text(["Loaf 1", "Loaf 0"])
    assert any("palette_results" in url for url in scripts)
    page.keyboard.press("ArrowUp")
    expect(palette.active).to_contain_text("Loaf 0")
    expect(palette.box).to_have_attribute("aria-activedescendant", palette.active.get_attribute("id"))
    press(page, key="Enter", isComposing=True)
    expect(palette.box).to_be_focused()
    page.keyboard.press("Escape")
    expect(chat.box).to_be_focused()
    page.keyboard.type("b")
    expect(chat.draft).to_have_value("abc")
    wire.lose_sent = lambda frame: False

    palette.run("rename", "Rename chat")
    page.keyboard.type("Seed list\n")
    expect(page).to_have_title("Seed list")
    palette.run("copy url", "Copy link to chat")
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    palette.run("dark", "Dark theme")
    expect(page.locator("html")).to_contain_class("dark")
    palette.run("regen", "Regenerate the last reply")
    notice = page.get_by_role("alert").filter(has_text="no such message")
    expect(notice).to_be_visible()
    chat.send("Hello")
    expect(notice).to_be_hidden()

    expect(page.get_by_role("link", name="Quince jelly")).to_have_count(0)
    palette.ask("quin")
    expect(palette.group("Chats")).to_have_text(["Quince jelly"])
    palette.group("Messages").filter(has_text="Simmer the quinces").click()
    expect(page).to_have_title("Quince jelly")
    assert "#event=" in page.url

    # Enter waits for the row, which only the server can offer.
    palette.ask("PATIS mem\n")
    expect(page).to_have_title("Pâtissier · Memory · Seed Agents")
    palette.run("prompt", "Prompt tab")
    expect(page).to_have_title("Pâtissier · Prompt · Seed Agents")
    palette.run("new chat with", "New chat with…")
    page.keyboard.type("gard")
    expect(palette.group("Agents")).to_have_text(["Gardener"])
    page.keyboard.press("Enter")
    expect(page.get_by_placeholder("Message Gardener")).to_be_focused()

    page.get_by_role("button", name="Jump to").click()
    palette.box.fill("zzz")
    expect(palette.dialog.get_by_role("status")).to_contain_text("Nothing matches")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Jump to")).to_be_focused()
    palette.run("zzz", "Search all messages for “zzz”")
    expect(page.get_by_role("searchbox")).to_have_value("zzz")
    palette.run("import", "Import an agent")
    expect(page.get_by_label("The agent’s file")).to_be_visible()
    palette.run("create agent", "New agent")
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    palette.run("sign out", "Sign out")
    expect(page.get_by_role("navigation")).to_have_count(0)


def test_shortcuts_and_the_mark_in_the_title(page, account, agent_id, session_id, model):
    account.send(a.UpdateSession(session_id=session_id, title="Beds"))
    other = account.send(a.CreateSession(agent_id=agent_id, title="Pears")).session_id
    account.send(a.CreateSession(agent_id=agent_id, title="Plums"))
    keys = page.keyboard
    page.goto(routes.INDEX)
    expect(page).to_have_title("Chats · Seed Agents")
    chat = ChatPage(page, account, session_id, agent_id)
    expect(chat.box).to_be_focused()
    keys.type("j?")
    expect(chat.draft).to_have_value("j?")
    keys.press("Escape")
    for key, title in (("j", "Plums"), ("j", "Pears"), ("k", "Plums"), ("j", "Pears")):
        keys.press(key)
        expect(page).to_have_title(title)
        expect(chat.box).to_be_editable()
    keys.press("Alt+k")
    press(page, key="\N{CYRILLIC SMALL LETTER O}", code="KeyJ")
    expect(page).to_have_title("Beds")

    gate = Gate(after=4)
    model.script(Reply("Slow growth.", gate=gate))
    with_editor(chat.box).press("Escape")
    keys.press("m")
    keys.type("Grow\n")
    chat.stop.hover()
    expect(chat.stop).to_have_attribute("title", "Stop the reply (X)")
    keys.press("Escape")
    keys.press("x")
    expect(chat.stop).to_be_hidden()
    gate.release()

    keys.press("s")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.go_back()
    expect(chat.box).to_be_focused()
    keys.press("Escape")
    keys.press("?")
    sheet = page.get_by_role("dialog", name="Keyboard shortcuts")
    sheet.get_by_role("checkbox").uncheck()
    keys.press("Escape")
    keys.press("c")
    Palette(page).run("help", "Keyboard shortcuts")
    sheet.get_by_role("checkbox").check()
    keys.press("Escape")
    expect(page).to_have_title("Beds")

    def reply(chat_id, *script):
        model.script(*script)
        message = a.MessageSession(session_id=chat_id, content=[a.TextPart(text="Hello")])
        account.start(account.client.send, message)

    # Playwright tells every page that it has the focus.
    def look(is_looking):
        page.evaluate(
            "(is) => { document.hasFocus = () => is; dispatchEvent(new Event('focus')) }", is_looking
        )

    reply(session_id, "Seen.")
    chat.finished("Seen.")
    expect(page).to_have_title("Beds")
    look(False)
    reply(other, "Unseen.")
    expect(page).to_have_title("✓ Done · Beds")
    reply(session_id, HttpError(400))
    expect(page).to_have_title("✕ Failed · Beds")
    # A second tab takes away the mark of the chat that it shows, and no other.
    second = ChatPage(page.context.new_page(), account, session_id, agent_id).open()
    expect(page).to_have_title("✓ Done · Beds")
    look(True)
    look(False)
    reply(session_id, "Watched.")
    chat.finished("Watched.")
    expect(page).to_have_title("Beds")
    second.page.close()
    look(True)
    expect(page).to_have_title("Beds")

    account.run(ask_first, account.client, agent_id, "write")
    reply(other, calling(write("~/memory/pears.md", "Pears")), "Noted.")
    expect(page).to_have_title("● Needs you · Beds")
    look(True)
    page.get_by_role("link", name="Pears").click()
    expect(page).to_have_title("● Needs you · Pears")
    page.get_by_role("button", name="Approve").click()
    chat.finished("Noted.")
    expect(page).to_have_title("Pears")
