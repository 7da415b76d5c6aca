"""The Tools tab, as a browser test works it."""

from playwright.sync_api import expect

from seed_agents.state import routes


class ToolsTab:
    def __init__(self, page):
        self.page = page
        self.switches = page.get_by_role("switch")
        self.dialog = page.get_by_role("dialog")
        self.problem = self.dialog.get_by_role("alert")

    def open(self, server_url, agent_id):
        self.page.goto(routes.agent_url(server_url, agent_id, tab="tools"))
        return self

    def row(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    def expect_grants(self, *granted):
        expect(self.switches).to_have_count(len(granted))
        for at, on in enumerate(granted):
            expect(self.switches.nth(at)).to_be_checked(checked=on)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def confirm(self, action):
        self.page.get_by_role("alertdialog").get_by_role("button", name=action).click()

    def field(self, label):
        return self.dialog.get_by_role("textbox", name=label, exact=True)

    def fill(self, **by_label):
        for label, text in by_label.items():
            self.field(label.replace("_", " ")).fill(text)
