"""The composer and the wrench as a test drives them."""

from playwright.sync_api import expect

_TRANSFER = """(element, [type, texts, files]) => {
    const data = new DataTransfer();
    for (const [kind, text] of Object.entries(texts)) data.setData(kind, text);
    for (const [name, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name));
    const { x, y } = element.getBoundingClientRect();
    const options = { bubbles: true, cancelable: true, clientX: x + 10, clientY: y + 10 };
    element.dispatchEvent(type === "paste"
        ? new ClipboardEvent(type, { ...options, clipboardData: data })
        : new DragEvent(type, { ...options, dataTransfer: data }));
}"""


def transfer(target, event, texts=None, files=None):
    """A `paste` or `drop` of texts by MIME type and of files by name."""
    contents = [[name, list(content)] for name, content in (files or {}).items()]
    target.evaluate(_TRANSFER, [event, texts or {}, contents])


def paste(box, text):
    """Through the browser's own clipboard."""
    box.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    box.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    box.press("Control+v")


def with_editor(box):
    """Waits until the block editor has taken the textarea's place."""
    box.click()
    expect(box).to_have_attribute("contenteditable", "true")
    return box


def type_lines(box, text):
    for index, line in enumerate(text.split("\n")):
        if index:
            box.press("Shift+Enter")
        box.press_sequentially(line)


def compose(field, text, order):
    """Types `text` with an input method and accepts it with Enter, in a browser's order of events."""
    field.focus()
    devtools = field.page.context.new_cdp_session(field.page)
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter"}
    devtools.send("Input.imeSetComposition", {"text": "tenki", "selectionStart": 5, "selectionEnd": 5})
    if order == "chrome":
        devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": text})
    if order == "safari":
        devtools.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229})


def attach(page, files):
    """Chooses files, given by name as bytes or as (type, bytes)."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Attach a file").click()
    typed = {name: each if isinstance(each, tuple) else ("text/plain", each) for name, each in files.items()}
    chooser.value.set_files(
        [{"name": name, "mimeType": kind, "buffer": content} for name, (kind, content) in typed.items()]
    )


class Wrench:
    def __init__(self, page):
        self.button = page.get_by_role("button", name="Run a tool")
        self.palette = page.get_by_role("region", name="Run a tool")
        self.tools = self.palette.locator(".sa-wrench-tools > button > strong")
        self.run_button = self.palette.get_by_role("button", name="Run", exact=True)

    def choose(self, label):
        self.button.click()
        self.tools.get_by_text(label, exact=True).click()
        expect(self.run_button).to_be_visible()

    def field(self, label):
        return self.palette.get_by_label(label, exact=True)

    def run(self, label, **texts):
        """`run("Read", Address="~/memory/notes.md")` returns once the tool has succeeded."""
        self.choose(label)
        for name, text in texts.items():
            self.field(name).fill(text)
        self.run_button.click()
        expect(self.palette).to_be_hidden()
