"""The example app, built against the installed wheel. Its tests share this file so that it is built once."""

import asyncio
import json
import re
import stat
from contextlib import AsyncExitStack
from urllib.parse import urlsplit
from uuid import uuid4

import httpx2
import pytest
from playwright.sync_api import expect

from seed_agents.accounts import paths
from seed_agents.state import routes
from seed_agents.state.identity import Identity
from seed_agents.state.session import SessionState
from tests.support.chat_page import Wire
from tests.support.composing import with_editor
from tests.support.example_app import ExampleApp
from tests.support.pages import button
from tests.support.raw_tab import ROOT, cookie_for, event_name, raw_tab
from tests.support.reflex_socket import load_page

GALLERY = "/gallery"
WITH_GALLERY = f"from gallery.pages import add_gallery\nadd_gallery(app, {GALLERY!r})\n"
WITH_LOW_LIMITS = """
from seed_agents.web import sockets, tabs
sockets.SIGNED_IN = sockets.Limits(tabs=6, message_size=50_000, burst=300, per_second=50)
tabs.MOST_KEPT = 1
"""
BASKET = f"{ROOT}.host___basket____basket"
ASK_TO_DELETE = event_name(SessionState.ask_to_delete)


@pytest.fixture(scope="session")
def example(tmp_path_factory, product):
    """The host, with Reflex's default CORS and state manager, and the gallery among its pages."""
    folder = tmp_path_factory.mktemp("example")
    env = {"SEED_AGENT_SERVER_URL": product.server_url, "SEED_AGENTS_DATA_DIR": str(folder / "data")}
    with ExampleApp(folder, "host", env, WITH_GALLERY + WITH_LOW_LIMITS) as running:
        yield running
    assert "Traceback" not in running.stderr, running.stderr
    assert "Exception" not in running.stderr, running.stderr


@pytest.fixture
def gallery(browser, example, page_errors):
    """The gallery's first page. Nothing on it may ask for anything but the app's own files and uploads."""
    asked = []
    with browser.new_context() as context:
        context.on("weberror", lambda event: page_errors.append(event.error))
        context.on("request", lambda request: asked.append(request))
        page = context.new_page()
        open_live(page, example.url + GALLERY)
        yield page
        fetched = [each.url for each in asked if each.resource_type in ("fetch", "xhr")]
        assert [each.url for each in asked if not each.url.startswith((example.url, "data:"))] == []
        assert [url for url in fetched if not url.startswith(f"{example.url}/_uploads/")] == []


def open_live(page, url):
    """A prerendered page shows its buttons before they work. Reflex saves the tab's token once they do."""
    page.goto(url)
    page.wait_for_function("() => sessionStorage.token")


def visit(page, title):
    page.get_by_role("navigation", name="Components").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()


def shown(page, title):
    return page.get_by_role("region", name=title, exact=True)


def write(box, text):
    field = with_editor(box.get_by_role("textbox"))
    field.press_sequentially(text)
    return field


def choose(within, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    within.locator("input[type=file]").set_input_files(chosen)


def test_the_app_is_built_from_the_wheel(example):
    shared = example.project / "assets/external/seed_agents_ui/browser/transcript.tsx"
    assert shared.resolve().is_relative_to(example.packages)


def test_each_prerendered_page_comes_alive_without_an_error(gallery, example):
    """React reports a page that the browser would draw otherwise than the build did."""
    for link in gallery.get_by_role("navigation", name="Components").get_by_role("link").all():
        path = link.get_attribute("href")
        gallery.evaluate("sessionStorage.clear()")
        open_live(gallery, example.url + path)
    visit(gallery, "Trigger form")
    zones = gallery.evaluate("new Set(['UTC', ...Intl.supportedValuesOf('timeZone')]).size")
    expect(gallery.locator("datalist:has([value=UTC])").first.locator("option")).to_have_count(zones)


def test_a_chat_of_plain_rows_follows_the_theme(gallery):
    page = gallery
    chat = shown(page, "A chat")
    expect(chat.locator(".sa-tool-view")).to_contain_text("Sat19°")
    write(chat, "Hello <b>").press("Enter")
    expect(chat.locator(".sa-bubble").last).to_have_text("Hello <b>")
    expect(chat.get_by_text("you wrote 9 characters.")).to_be_in_viewport()
    expect(button(chat, "Stop")).to_be_hidden()

    bubble, card = chat.locator(".sa-bubble").last, page.locator(".sa-run")
    expect(bubble).to_have_css("background-color", "rgb(62, 99, 221)")
    expect(bubble).to_have_css("font-family", re.compile("Inter"))
    button(page, "Accent jade").click()
    expect(bubble).to_have_css("background-color", "rgb(41, 163, 131)")
    page.get_by_role("radio", name="None").click()
    expect(card).to_have_css("border-radius", "0px")
    button(page, "Dark mode").click()
    expect(card).to_have_css("color", re.compile(r"rgb\(23\d, 23\d, 2\d\d\)"))

    visit(page, "Transcript")
    expect(shown(page, "In your app").locator(".sa-row")).to_have_count(2)
    expect(shown(page, "In your app").locator(".sa-transcript")).to_have_css("height", "200px")
    expect(shown(page, "Working").get_by_role("status")).to_have_text("Searching…")
    expect(shown(page, "Empty")).to_contain_text("No messages yet")
    failed = shown(page, "Failed")
    button(failed, "Retry").click()
    expect(failed.locator(".sa-row")).to_have_text([re.compile("Summarise"), re.compile("A quiet week")])

    visit(page, "Composer")
    plain, refused, kept = (shown(page, title) for title in ("In your app", "Refused", "Kept draft"))
    expect(page.locator("form#kept.mine.sa-composer")).to_have_css("max-width", "480px")
    write(shown(page, "Commands"), "/sow k")
    page.get_by_role("option", name="kale").click()
    expect(shown(page, "Commands").get_by_role("textbox")).to_have_text("/sow kale")
    write(kept, "For later")
    busy = write(shown(page, "Busy"), "Half a thought")
    write(refused, "Turned away").press("Enter")
    expect(refused.get_by_role("alert")).to_contain_text("This box refuses every message.")
    expect(refused.get_by_role("textbox")).to_have_text("Turned away")
    write(plain, "Sent").press("Enter")
    expect(plain.locator(".rt-Text").last).to_have_text("Sent")
    expect(busy).to_have_text("Half a thought")
    assert [key for key in page.evaluate("Object.keys(localStorage)") if "sa-" in key] == ["sa-draft:gallery"]
    attaching = shown(page, "Attachments")
    choose(attaching, {"beds & 한.txt": b"North", "large.txt": bytes(1_000_001)})
    expect(attaching).to_contain_text("A file can have at most 1,000,000 bytes.")
    button(attaching, "Remove large.txt").click()
    page.reload()
    expect(kept.get_by_role("textbox")).to_have_text("For later")
    expect(button(attaching, "Attach a file")).to_be_enabled()
    write(attaching, "The plan").press("Enter")
    expect(attaching.locator(".sa-row")).to_contain_text(re.compile(r"beds & 한\.txt\s*5 B"))


def test_rows_cards_and_forms_work_side_by_side(gallery):
    page = gallery
    visit(page, "Tool row")
    shown(page, "Done").get_by_text("last frost, Lisbon").click()
    expect(page.get_by_text("Sowing peas early")).to_be_visible()
    expect(shown(page, "In your app")).to_contain_text("21 °C")

    visit(page, "Run card")
    expect(shown(page, "Read-only").get_by_role("button")).to_have_count(1)
    waiting, mine = shown(page, "Waiting"), shown(page, "In your app")
    button(waiting, "Answer").click()
    button(waiting, "Deny").click()
    expect(waiting.locator(".sa-run-pill")).to_have_text(["Done", "Denied", "Waiting"])
    expect(waiting).to_contain_text("Heard “approve”")
    button(mine, "Cancel run").click()
    expect(mine.locator(".sa-run-pill")).to_have_text("Canceled")
    button(page, "Tool calls").click()
    expect(shown(page, "Running")).to_contain_text("last frost, Lisbon")
    expect(shown(page, "Running").locator(".sa-tool-view")).to_contain_text("Sat19°")

    visit(page, "Trigger form")
    editing, mine = page.locator("form#editing"), shown(page, "In your app")
    expect(editing.get_by_role("status", name="Next firings")).to_contain_text("It fires")
    editing.get_by_label("Then").select_option("tool")
    assert editing.locator("[name=tool]").evaluate("field => field.list.options.length") == 2
    expect(mine.locator("[name=tool]")).to_be_hidden()
    editing.locator("[name=name]").fill("")
    button(editing, "Save").click()
    expect(editing.get_by_role("alert")).to_have_text("Give it a name.")
    mine.locator("[name=name]").fill("Weed the beds")
    button(mine, "Save").click()
    expect(mine.locator("[name=name]")).to_have_attribute("value", "Weed the beds")
    expect(mine.locator(".sa-trigger-notice")).to_have_count(0)
    expect(shown(page, "Read-only").locator("[name=name]")).to_be_disabled()
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(each => each.id)")
    assert len(ids) == len(set(ids))

    visit(page, "Schema form")
    page.locator("form#order").get_by_label("Crop").fill("Peas")
    button(page.locator("form#order"), "Submit").click()
    expect(shown(page, "Editing")).to_contain_text('"crop": "Peas", "packets": 2')
    expect(shown(page, "Refused and disabled").get_by_label("Crop")).to_have_value("Mangoes")

    visit(page, "Markdown")
    expect(shown(page, "Untrusted")).to_contain_text("<script>")


def test_files_and_providers_are_edited_in_the_apps_own_state(gallery):
    page = gallery
    visit(page, "Memory browser")
    editable, mine = shown(page, "Editable"), shown(page, "In your app")
    button(editable, "New file").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("plans/may.md")
    page.keyboard.press("Enter")
    editable.get_by_label("Text of plans/may.md").fill("Beans")
    button(editable, "Save").click()
    expect(editable.locator("footer")).to_contain_text("5 files · 156 B")
    expect(button(editable, "Revert")).to_be_disabled()
    with page.expect_request(lambda request: request.method == "POST") as sent:
        choose(editable, {"tools.txt": b"Spade", "beds.md": b"Paved", "photo.txt": b"\xff\xd8"})
    tray = editable.get_by_role("region", name="Uploads")
    expect(tray).to_contain_text("This garden keeps only UTF-8 text.")
    expect(editable.locator("footer")).to_contain_text("6 files · 161 B")
    button(tray, "Replace").click()
    expect(editable.locator("footer")).to_contain_text("6 files · 82 B")
    refused = [("", "", 412), ("tools", "../tools", 400), ("tools", "%7F", 400), ("tab=", "tab=x", 403)]
    for old, new, status in refused:
        assert page.request.post(sent.value.url.replace(old, new), data="Hoe").status == status
    mine.get_by_text("ideas").click()
    mine.get_by_text("pond.md").click()
    expect(mine.get_by_label("Text of ideas/pond.md")).to_have_text("# A pond")
    expect(button(mine, "Save")).to_have_count(0)
    expect(editable.get_by_label("Text of plans/may.md")).to_have_text("Beans")

    visit(page, "Providers dialog")
    dialog = page.get_by_role("dialog")
    button(page, "Manage providers").click()
    button(dialog, "Groq").click()
    dialog.get_by_label("API key").fill("wrong")
    button(dialog, "Save provider").click()
    expect(dialog.get_by_role("alert")).to_have_text("The key was refused.")
    expect(dialog.get_by_label("API key")).to_have_value("wrong")
    dialog.get_by_label("API key").fill("not-a-key")
    button(dialog, "Save provider").click()
    expect(dialog.locator(".sa-item strong")).to_have_text(["Work", "Laptop", "Groq"])
    button(dialog, "Remove Work").click()
    button(page.get_by_role("alertdialog"), "Remove").click()
    expect(dialog.locator(".sa-item strong")).to_have_text(["Laptop", "Groq"])
    button(dialog, "Edit Laptop").click()
    expect(dialog.get_by_label("Base URL")).to_have_value("http://localhost:11434/v1")
    button(dialog, "Close").click()
    button(page, "Try signing in").click()
    button(dialog, "Sign in again to ChatGPT").click()
    expect(dialog.get_by_role("link", name="Continue with ChatGPT")).to_be_visible()
    button(dialog, "Close").click()
    button(page, "See providers").click()
    expect(dialog.locator(".sa-item")).to_have_count(2)
    expect(dialog.get_by_role("button")).to_have_count(1)
    button(dialog, "Close").click()
    button(page, "Providers").click()
    button(dialog, "OpenAI").click()
    dialog.get_by_label("API key").fill("not-a-key")
    button(dialog, "Save provider").click()
    expect(dialog.locator(".sa-item strong")).to_have_text(["OpenAI"])


def css(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element).getPropertyValue(name)", name)


def test_the_host_keeps_its_state_as_someone_signs_in_chats_and_signs_out(
    example, new_page, account, agent_id, model
):
    page = new_page(base_url=example.url)
    order, panel = page.get_by_role("link", name="Order"), page.frame_locator(".sa-dock iframe")
    open_live(page, "/")
    button(page, "Add Peas").click()
    expect(order).to_have_text("Order 1")
    button(page, "Ask").click()
    with page.expect_popup() as opened:
        button(panel, "Sign in").click()
    popup = opened.value
    popup.get_by_role("tab", name="Recovery words").click()
    popup.get_by_role("textbox", name="Recovery words").fill(account.words)
    button(popup, "Sign in").click()
    with popup.expect_event("close"):
        button(popup, "Allow").click()

    expect(panel.get_by_role("heading", name="Ask Gardener")).to_be_visible()
    model.script("Peas like a trellis.")
    choose(panel, {"plot.txt": b"North"})
    write(panel.locator(".sa-composer"), "What suits me?").press("Enter")
    log = panel.get_by_role("log")
    expect(log).to_contain_text("Peas like a trellis.")
    expect(log.get_by_role("link", name="plot.txt")).to_be_visible()
    log.get_by_text("Context").click()
    expect(log).to_contain_text("Title: Seeds · Allotment")

    order.click()
    expect(page.locator(".sa-run")).to_contain_text("Peas × 1")
    button(page, "Dark mode").click()
    expect(panel.locator("html")).to_have_class(re.compile("dark"))
    for name in ("--accent-9", "--gray-2", "font-family"):
        assert css(log, name) == css(page.locator("main"), name)
    assert "Inter" not in css(log, "font-family")

    # A link of the host's own leads to a new document, which has our headers and knows of the sign-in.
    with page.expect_response(lambda reply: reply.request.is_navigation_request() and reply.ok) as loaded:
        page.get_by_role("link", name="Agents").click()
    assert "script-src 'self'" in loaded.value.headers["content-security-policy"]
    page.get_by_role("region", name="Recent chats").get_by_role("link").click()
    expect(page.get_by_role("log")).to_contain_text("Peas like a trellis.")
    # In a tab of its own, since a move leaves the host's state behind.
    wire = Wire(moving := page.context.new_page())
    moving.goto(page.url)
    model.script("Beans do too.")
    button(moving, "Edit and resend").press("Enter")
    moving.get_by_role("textbox", name="Your message").fill("And beans?")
    wire.lose_click(button(moving, "Send in a fork"), "resend")
    expect(moving.get_by_role("log")).to_contain_text("Beans do too.")
    wire.assert_a_move_loses_nothing(moving, model)
    moving.close()
    page.goto("/order")
    expect(order).to_have_text("Order 1")

    # Neither the tab's token without the cookie, nor the cookie on another site's socket, is of any use.
    token, cookies = page.evaluate("sessionStorage.token"), page.context.cookies()
    cookie = "; ".join(f"{each['name']}={each['value']}" for each in cookies)
    page.goto("/api/seeds")
    assert account.id in load_page(example.url, routes.INDEX, token=uuid4(), cookie=cookie)
    assert account.id not in load_page(example.url, routes.INDEX, token=token)
    foreign = load_page(example.url, routes.INDEX, token=uuid4(), cookie=cookie, origin="http://localhost:1")
    assert account.id not in foreign
    assert "Packing your order" in foreign
    assert not re.search(r'"known\w*": ?true', foreign)

    states = example.frontend / ".states"
    assert stat.S_IMODE(states.stat().st_mode) == 0o700
    written = b"".join(file.read_bytes() for file in states.iterdir())
    assert b"seed_agents_sealed" in written
    assert not [each["name"] for each in cookies if each["value"].encode() in written]

    assert page.request.post(paths.SIGN_OUT, headers={"Origin": example.url}).ok
    assert account.id not in load_page(example.url, "/", token=token)
    page.goto("/order")
    expect(order).to_have_text("Order 1")
    expect(button(panel, "Sign in")).to_be_visible()


def test_our_guards_stand_before_our_paths_only(example):
    foreign, elsewhere = {"origin": "http://localhost:1"}, {"x-forwarded-for": "192.0.2.1"}
    with httpx2.Client(base_url=example.url, trust_env=False, follow_redirects=True) as client:
        for headers in ({}, foreign, elsewhere, {"host": "shop.example"}):
            for path, status in [("/", 200), ("/order", 200), ("/api/seeds", 200), ("/auth/mine", 404)]:
                reply = client.get(path, headers=headers, follow_redirects="host" not in headers)
                assert reply.status_code == status or reply.headers["location"].endswith("/order/")
                assert "content-security-policy" not in reply.headers
            for path in (routes.INDEX, routes.AGENTS, routes.PANEL, paths.STATUS):
                assert client.get(path, headers=headers).status_code == (403 if headers else 200)
        for path in (routes.INDEX, routes.AGENTS, "/HM/Agents/connect", "/hm//agents/"):
            assert "frame-ancestors 'none'" in client.get(path).headers["content-security-policy"]

        link = urlsplit(example.process.stdout.readline().partition("Sign in: ")[2].strip())
        client.get(f"{link.path}?{link.query}")
        assert client.get(paths.STATUS).json() == {"signedIn": True}


def test_our_limits_and_sweep_spare_the_hosts_events_and_state(example, account):
    async def holds(tab, text):
        return text in json.dumps(await tab.snapshot())

    asking, peas = '"asking_to_delete_rx_state_": true', '"Peas": 400'

    async def walk():
        cookie = await cookie_for(example.url, account.words)
        async with raw_tab(example.url, cookie, token="kept") as tab:
            await tab.emit(tab.event(ASK_TO_DELETE, {"asking": True}) | {"padding": "x" * 50_000})
            await tab.send(f"{BASKET}.add", {"name": "x" * 500_000})
            for _ in range(400):
                await tab.send(f"{BASKET}.add", {"name": "Peas"})
            assert await holds(tab, peas)
            assert not await holds(tab, asking)
            await tab.send(ASK_TO_DELETE, {"asking": True})
            assert await holds(tab, asking)

        async with raw_tab(example.url, cookie, "/", token="kept") as shop, AsyncExitStack() as held:
            assert await holds(shop, asking)
            for _ in range(6):
                last = await held.enter_async_context(raw_tab(example.url, cookie))
            with pytest.raises(ConnectionRefusedError):
                await held.enter_async_context(raw_tab(example.url, cookie))
            await held.enter_async_context(raw_tab(example.url, cookie, "/order"))
            # Only the last closed tab is kept.
            await last.socket.close()
            async with asyncio.timeout(30):
                while await holds(shop, asking):
                    await asyncio.sleep(0.1)
            assert await holds(shop, peas)
            await held.enter_async_context(raw_tab(example.url, cookie))

        async with raw_tab(example.url) as signed_out:
            for _ in range(300):
                await signed_out.send(event_name(Identity.load))
            await signed_out.snapshot()

    account.run(walk)
    assert "The limit is 50000 characters." in example.stderr
    assert "The limit is 2 a second." in example.stderr
