"""A running product with a seeded account, and the measuring of what happens in it."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio.from_thread import start_blocking_portal
from playwright.sync_api import Browser

from benchmarks.processes import ProcessTree
from benchmarks.wide.seeding import Prose, Seeded, Size, fill_memory, fill_store
from seed_agents.protocol import actions as a
from seed_agents.server.folders import Folders
from seed_agents.server.live.hub import Hub
from seed_agents.server.store.database import STORE, Database
from tests.support.account import Account
from tests.support.agents_server import message, provider_for
from tests.support.model_server import scripted_model
from tests.support.product import Product

ENOUGH_SECONDS = 0.15
"""A process's CPU time moves in steps of 10 ms, so a quick step is repeated until it has taken this long."""


@dataclass
class Cost:
    cpu_ms: dict[str, float] = field(default_factory=dict)
    """By who spent it."""
    wait_ms: float = 0
    sent_kb: float | None = None
    note: str = ""


class World:
    def __init__(self, held: ExitStack, size: Size, seed: int, browser: Callable[[], Browser]) -> None:
        self.size, self.prose, self.browser, self.held = size, Prose(seed), browser, held
        self.folder = Path(held.enter_context(TemporaryDirectory()))
        self.product = held.enter_context(Product(self.folder))
        self.model = scripted_model(title=None, default="Noted.")
        self.account = Account(self.product.server_url, held.enter_context(start_blocking_portal()))
        held.callback(self.account.run, self.account.client.aclose)
        self.send = self.account.send
        self.send(provider_for(self.model))
        self.ids = self.account.run(self._fill, seed)
        fill_memory(self.memory(self.ids.agent_id), size.files, seed)
        # A server loads its model libraries at its first message.
        self.send(message(self.ids.session_id, "Hello."))
        # Or the indexing of all those chats would be counted for whichever rows came first.
        while self.send(a.SearchSessions(query="hello")).indexing:
            pass

    def memory(self, agent_id: str) -> Path:
        return Folders(self.folder / "server").memory(agent_id)

    async def _fill(self, seed: int) -> Seeded:
        db = Database(STORE.url(self.folder, None), Hub())
        try:
            return await db.write(fill_store, self.account.id, self.model.name, self.size, seed)
        finally:
            db.close()

    @cached_property
    def processes(self) -> dict[str, ProcessTree]:
        listeners = self.product.listeners()
        web, server = (ProcessTree(listeners["127.0.0.1", port].pid) for port in self.product.ports)
        return {"web": web, "server": server}

    @cached_property
    def _clocks(self) -> dict[str, Callable[[], float]]:
        clocks = {name: tree.cpu_seconds for name, tree in self.processes.items()}
        return clocks | {"client": lambda: self.account.run(time.thread_time)}

    @contextmanager
    def measuring(self, *spenders: str) -> Iterator[Cost]:
        """The result is filled in when the block ends. The block may set the wait, if that ends sooner."""
        cost, before = Cost(), {name: self._clocks[name]() for name in spenders}
        began = time.monotonic()
        yield cost
        cost.wait_ms = cost.wait_ms or 1000 * (time.monotonic() - began)
        cost.cpu_ms |= {name: 1000 * (self._clocks[name]() - used) for name, used in before.items()}

    def repeating(self, step: Callable[[], int | None]) -> Cost:
        """The mean of a step of the Python client, after a first go. The step returns the bytes it got."""
        size, times, clock = step(), 0, self._clocks["server"]
        with self.measuring("server", "client") as cost:
            until, batch = clock() + ENOUGH_SECONDS, 1
            while not times or clock() < until:
                for _ in range(batch):
                    step()
                times, batch = times + batch, batch * 2
        spent = {name: used / times for name, used in cost.cpu_ms.items()}
        return Cost(spent, cost.wait_ms / times, size and size / 1000)


@dataclass(frozen=True)
class Row:
    group: str
    label: str
    through: str
    measure: Callable[[World], Cost]
