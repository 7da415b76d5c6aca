"""Our components in another app, fed by its own state."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.example_pages import GALLERY, choose, open_live, write
from tests.support.pages import button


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


def visit(page, title):
    page.get_by_role("navigation", name="Components").get_by_role("link", name=title).click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()


def shown(page, title):
    return page.get_by_role("region", name=title, exact=True)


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
