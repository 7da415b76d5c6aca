"""The apps under measurement, each behind the same few steps."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from anyio.from_thread import BlockingPortal
from playwright.sync_api import Browser, Locator, Page

from benchmarks import histories
from benchmarks.browser.meter import MARK, WATCH_SCRIPT
from benchmarks.model import REPLY
from seed_agents.protocol import cbor
from seed_agents.state import routes
from tests.support.account import Account
from tests.support.model_server import ScriptedModel
from tests.support.product import Product


def history(events: int) -> list[tuple[str, str]]:
    """Roles and texts: half questions, and half replies of 600 bytes."""
    turn = [("user", "What should I plant next?"), ("assistant", REPLY)]
    return [*(turn * (events // 2))[:-1], ("assistant", REPLY + MARK)] if events else []


class Site:
    name: str
    url: str
    index = "/"
    viewport = {"width": 1280, "height": 800}
    field: str
    """The selector of the message field, once it can be typed in."""

    def __init__(self, browser: Browser, model: ScriptedModel) -> None:
        self.browser, self.model = browser, model

    @contextmanager
    def page(self, url: str = "") -> Iterator[Page]:
        """With an empty cache."""
        options: dict[str, Any] = {"base_url": url or self.url, "viewport": self.viewport}
        with self.browser.new_context(**options) as context:
            context.add_init_script(path=WATCH_SCRIPT)
            yield context.new_page()

    def chat(self, events: int = 0) -> str:
        """The path of a new chat with `history(events)`."""
        raise NotImplementedError

    def box(self, page: Page) -> Locator:
        return page.locator(self.field)

    def focus(self, page: Page) -> None:
        """Returns once the field has all that it loads."""
        self.box(page).click()


class FullPage(Site):
    name = "Site"
    index = routes.INDEX
    field = ".sa-composer :is([role=textbox], textarea):visible"

    def __init__(
        self, browser: Browser, model: ScriptedModel, product: Product, portal: BlockingPortal
    ) -> None:
        super().__init__(browser, model)
        self.product, self.url = product, product.url
        self.account = Account(product.server_url, portal)
        self.agent_id = self.account.run(histories.new_agent, self.account.client, model.base_url)

    @contextmanager
    def page(self, url: str = "") -> Iterator[Page]:
        with super().page(url) as page:
            self.account.sign_in(page.context, url or self.url)
            yield page

    def focus(self, page: Page) -> None:
        super().focus(page)
        page.locator(".sa-composer [contenteditable=true]").wait_for()

    def chat(self, events: int = 0) -> str:
        session_id = self.account.run(histories.new_session, self.account.client, self.agent_id)
        store(self.product.data_dir, session_id, history(events))
        return routes.session_url(self.product.server_url, session_id, self.agent_id)


class Panel(FullPage):
    name = "Panel"
    index = routes.PANEL
    viewport = {"width": 400, "height": 800}

    def chat(self, events: int = 0) -> str:
        return super().chat(events).replace(routes.INDEX, routes.PANEL, 1)


def store(data_dir: Path, session_id: str, messages: list[tuple[str, str]]) -> None:
    """Straight into the database: 5,000 real turns would take minutes."""
    rows, common = [], {"sessionId": session_id, "createdAt": int(time.time() * 1000)}
    for seq, (role, text) in enumerate(messages, 1):
        event = {"type": "message", "role": role, "content": text}
        rows.append((session_id, seq, cbor.encode(common | {"id": str(uuid4()), "seq": seq, "event": event})))
    with closing(sqlite3.connect(data_dir / "server" / "agents.db")) as database, database:
        database.executemany("INSERT INTO event (session_id, seq, turn, record) VALUES (?, ?, 0, ?)", rows)
        database.execute("UPDATE session SET last_seq = ? WHERE id = ?", (len(rows), session_id))
