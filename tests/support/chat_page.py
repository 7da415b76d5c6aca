"""The session page as a test drives it."""

import re

from playwright.sync_api import expect

from seed_agents.protocol import actions as a
from seed_agents.state import routes
from seed_agents_ui.reconnection import CLICK
from tests.support.agents_server import log_of
from tests.support.pages import until

CODE_REPLY = "Reply {n} has code:\n\n```python\ndef grow_{n}(bed):\n    return bed * {n}\n```\n"

DRAFT = ".sa-composer .sa-editor > :is(textarea, input)"
UNCONFIRMED = "before your last action was confirmed"
CAUGHT_UP = '"catching_up_rx_state_":""'


def paragraphs(count, name="Paragraph"):
    return "\n\n".join(f"{name} {n} says that **seeds** grow slowly in cold soil." for n in range(count))


async def fill_history(client, model, session_id, turns):
    """Each turn is two questions and a reply with code."""
    for n in range(turns):
        model.script(CODE_REPLY.format(n=n))
        parts = [a.TextPart(text=f"Question {n}{half}") for half in "ab"]
        await client.send(a.MessageSession(session_id=session_id, content=parts))


class ChatPage:
    def __init__(self, page, account, session_id, agent_id):
        self.page, self.account, self.session_id = page, account, session_id
        self.url = routes.session_url(account.client.address.url, session_id, agent_id)
        self.box = page.get_by_role("textbox", name="Message")
        self.draft = page.locator(DRAFT)
        """Holds the text of `box`, before and after the block editor has loaded."""
        self.title = page.get_by_role("textbox", name="Chat title")
        self.log = page.get_by_role("log")
        self.questions, self.replies, self.tools = (
            self.log.locator(f".sa-row[data-kind={kind}]") for kind in ("user", "assistant", "tool")
        )
        self.answer = self.replies.last.locator(".sa-message > .sa-markdown")
        self.stop, self.retry, self.pill = (
            page.get_by_role("button", name=name, exact=True)
            for name in ("Stop", "Retry", "Scroll to latest")
        )
        self.not_sent = page.get_by_role("alert").filter(has_text="Not sent")

    def open(self):
        self.page.goto(self.url)
        expect(self.title).to_be_visible()
        return self

    def send(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def tool(self, text):
        """The row whose own line holds `text`."""
        return self.tools.filter(has=self.page.locator(".sa-tool > details > summary", has_text=text))

    def open_tool(self, text):
        row = self.tool(text)
        row.locator("summary").first.click()
        return row.locator(".sa-parts").first

    def details_of(self, row):
        row.hover()
        row.get_by_role("button", name="details").click()
        dialog = self.page.get_by_role("dialog")
        expect(dialog.get_by_role("heading", name="Details", level=3)).to_be_visible()
        return dialog

    def finished(self, text):
        """Waits until the last reply holds `text` and is stored."""
        expect(self.answer).to_contain_text(text)
        expect(self.replies.last.get_by_role("button", name="Copy reply")).to_be_visible()
        expect(self.stop).to_be_hidden()

    def stored_questions(self):
        events = self.account.run(log_of, self.account.client, self.session_id)
        return [event.content for event in events if getattr(event, "role", None) == "user"]

    def wheel(self, pixels):
        self.log.hover()
        self.page.mouse.wheel(0, pixels)
        self.settle()

    def settle(self):
        """Waits until the scroll position has held for some frames."""
        self.log.evaluate("""async (log) => {
            for (let still = 0, top; still < 12; top = log.scrollTop) {
                await new Promise(requestAnimationFrame);
                still = log.scrollTop === top ? still + 1 : 0;
            }
        }""")

    def until(self, condition):
        until(self.page, condition)

    def line_in_view(self):
        """An element in the middle of the transcript, and where it is."""
        line = self.log.evaluate_handle("""(log) => [...log.querySelectorAll("p")].find(
            (each) => each.getBoundingClientRect().top > log.clientHeight / 2)""")
        return line, line.bounding_box()["y"]


class Wire:
    """Stands between a page and its own site's socket, to count, lose or cut what passes."""

    def __init__(self, page):
        self._page = page
        self.sent, self.received, self.sockets = [], [], []
        self.lose_sent = self.lose_received = lambda frame: False
        page.route_web_socket("**/_event/**", self._connect)

    def _connect(self, socket):
        server = socket.connect_to_server()
        self.sockets.append(socket)

        def up(frame):
            self.sent.append(frame)
            if CLICK in frame or self.lose_sent(frame):
                # With the panel open there are two, and the one to cut is the one that was used.
                self.sockets.sort(key=lambda each: each is socket)
            if not self.lose_sent(frame):
                server.send(frame)

        def down(frame):
            self.received.append(frame)
            if not self.lose_received(frame):
                socket.send(frame)

        socket.on_message(up)
        server.on_message(down)
        # With a handler of its own, the page's end closes and the site's end stays open.
        socket.on_close(lambda code, reason: None)

    def cut(self):
        self.sockets[-1].close()

    def lose_click(self, button, handler, *, after_its_effect=False):
        """Clicks, and moves before the site hears of it or before the page hears back. Returns its id."""
        sent, heard = len(self.sent), len(self.received)
        self.lose_sent = lambda frame: f'.{handler}"' in frame and not after_its_effect
        self.lose_received = lambda frame: after_its_effect
        button.click()
        until(self._page, lambda: any(f'.{handler}"' in frame for frame in self.sent[sent:]))
        if after_its_effect:
            until(self._page, lambda: any('"settled_rx' in frame for frame in self.received[heard:]))
        click = re.findall(f'"{CLICK}":"(.*?)"', "".join(self.sent[sent:]))[0]
        self.move()
        return click

    def assert_a_move_loses_nothing(self, chat, model):
        """Of a message in flight, a draft and an open dialog. `chat` is a page or a frame."""
        box, sent = chat.get_by_role("textbox", name="Message"), len(self.sent)
        model.script("Landed.")
        self.lose_sent = lambda frame: '.send"' in frame
        box.fill("In flight")
        box.press("Enter")
        until(self._page, lambda: any('.send"' in frame for frame in self.sent[sent:]))
        box.fill("Half typed")
        chat.get_by_role("button", name="Chat menu").click()
        chat.get_by_role("menuitem", name="Delete").click()
        expect(question := chat.get_by_role("dialog", name="Delete this chat?")).to_be_visible()
        self.move()
        question.get_by_role("button", name="Cancel").click()
        expect(chat.locator(".sa-row[data-kind=assistant]").last).to_contain_text("Landed.")
        expect(chat.get_by_role("log").get_by_text("In flight")).to_have_count(1)
        expect(chat.locator(DRAFT)).to_have_value("Half typed")
        box.fill("")

    def move(self):
        """The site's end stays open, so the tab comes back to a blank state, as in another process."""
        heard = len(self.received)
        self.lose_sent = self.lose_received = lambda frame: False
        self.cut()
        until(self._page, lambda: any(CAUGHT_UP in frame for frame in self.received[heard:]))
