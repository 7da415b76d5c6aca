"""Steps on the example app's pages."""

from tests.support.composing import with_editor

GALLERY = "/gallery"


def open_live(page, url):
    """A prerendered page shows its buttons before they work. Reflex saves the tab's token once they do."""
    page.goto(url)
    page.wait_for_function("() => sessionStorage.token")


def write(box, text):
    field = with_editor(box.get_by_role("textbox"))
    field.press_sequentially(text)
    return field


def choose(within, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    within.locator("input[type=file]").set_input_files(chosen)


def css(locator, name):
    return locator.evaluate("(element, name) => getComputedStyle(element).getPropertyValue(name)", name)
