"""A session page's run cards as a test drives them."""

from playwright.sync_api import expect

from tests.support.model_server import ToolCall
from tests.support.scripts import script


def scripted(body, title="Order trees", **fields):
    return ToolCall("delegate", {"title": title, "script": script(body), **fields})


class Card:
    def __init__(self, root):
        self.root = root
        self.pill = root.locator(".sa-run-pill")
        self.lines = root.get_by_role("listitem")
        self.waits = root.locator(".sa-run-wait")
        self.payload = root.get_by_role("textbox", name="Payload")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def line(self, label):
        return self.lines.filter(has=self.root.page.get_by_text(label, exact=True))

    def open(self, drawer):
        self.button(drawer).click()
        return self.root.get_by_role("region", name=drawer)

    def expect_lines(self, *expected):
        """Takes (label, status) pairs."""
        expect(self.lines.locator(".sa-run-label")).to_have_text([label for label, _ in expected])
        for index, (_, status) in enumerate(expected):
            expect(self.lines.nth(index).get_by_role("img")).to_have_accessible_name(status)


def pinned_card(page):
    return Card(page.locator(".sa-run-pinned .sa-run"))


def frozen_card(page):
    return Card(page.get_by_role("log").locator(".sa-run"))
