"""The Memory tab as a person uses it, beside the agent's folder on disk."""

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.running_code import memory_of

_DROP = """(target, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  for (const type of ["dragover", "drop"])
    target.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}));
}"""


class MemoryTab:
    def __init__(self, page, product, owner, agent_id):
        self.page, self._product, self._owner, self._agent_id = page, product, owner, agent_id
        self.folder = memory_of(product, agent_id)
        self.root = page.locator(".sa-memory")
        self.list = page.get_by_role("list", name="Files")
        self.editor = page.get_by_role("textbox", name="Text of")
        self.dialog = page.get_by_role("dialog")
        self.tray = page.get_by_role("region", name="Uploads")
        self.unsaved = page.get_by_role("region", name="Unsaved edits")
        self.notice = self.root.get_by_role("alert")

    def visit(self, **query):
        self.page.goto(routes.agent_url(self._product.server_url, self._agent_id, tab="memory", **query))
        return self

    def agent_writes(self, path, content):
        self._owner.send(a.WriteAgentMemoryFile(agent_id=self._agent_id, path=path, content=content))

    def agent_deletes(self, path):
        self._owner.send(a.DeleteAgentMemoryFile(agent_id=self._agent_id, path=path))

    def stored(self, path):
        return (self.folder / path).read_bytes()

    def row(self, path):
        return self.list.get_by_title(path, exact=True)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def open(self, path):
        self.row(path).click()
        expect(self.page.get_by_role("region", name=path, exact=True)).to_be_visible()

    def answer(self, button, **fields):
        for name, value in fields.items():
            self.dialog.locator(f"[name={name}]").fill(value)
        self.dialog.get_by_role("button", name=button, exact=True).click()

    def append(self, text):
        self.editor.press("ControlOrMeta+End")
        self.page.keyboard.type(text)

    def save(self, button="Save"):
        with self.page.expect_response(lambda response: response.request.method == "POST"):
            self.button(button).click()
        expect(self.button("Save")).to_be_disabled()

    def upload(self, files, button="Upload files"):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(
            [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
        )

    def drop(self, target, files):
        target.evaluate(_DROP, list(files.items()))

    def download(self):
        with self.page.expect_download() as download:
            self.root.get_by_role("link", name="Download", exact=True).click()
        return download.value.suggested_filename, download.value.path().read_bytes()
