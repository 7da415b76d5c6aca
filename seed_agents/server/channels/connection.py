"""The one connection that a credential's bindings share."""

import asyncio
import importlib
import logging
import random
import time
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from seed_agents.protocol.errors import Refusal
from seed_agents.server.channels import asking, intake
from seed_agents.server.channels.credentials import Secret
from seed_agents.server.channels.link import UNREACHABLE, Link, Message, Press, Trouble
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Database

logger = logging.getLogger(__name__)

FIRST_DELAY_SECONDS = 0.5
LONGEST_DELAY_SECONDS = 150
"""Discord resets the token of a bot that signs in 1,000 times in a day."""
STEADY_SECONDS = 60
PATIENCE_SECONDS = 20


def backoff(failures: int) -> float:
    return min(FIRST_DELAY_SECONDS * 2 ** min(failures, 16), LONGEST_DELAY_SECONDS) * random.uniform(0.75, 1)


class Connection:
    def __init__(
        self, db: Database, settings: ServerSettings, secret: Secret, on_change: Callable[[], None]
    ) -> None:
        self.bindings: dict[str, list[str]] = {}
        """The ids of its bindings, by channel."""
        self.state: tuple[str, str | None] = ("connecting", None)
        """The status and problem of each of them."""
        self._db = db
        self._settings = settings
        self._secret = secret
        self._on_change = on_change
        self._link: Link | None = None
        self._is_up = asyncio.Event()

    async def keep(self) -> None:
        platform, failures = self._secret.platform, 0
        module = await asyncio.to_thread(importlib.import_module, f"{__package__}.platforms.{platform}")
        while True:
            started = time.monotonic()
            self._link = link = getattr(module, platform.capitalize())(self._secret, self._settings, self)
            try:
                with _explained(link):
                    await link.listen()
                wait = 0
                self.down()
            except Trouble as trouble:
                wait = trouble.wait or 0
                self._become("failed", str(trouble))
            failures = 0 if time.monotonic() - started > STEADY_SECONDS else failures
            await asyncio.sleep(max(wait, backoff(failures)))
            failures += 1

    @asynccontextmanager
    async def link(self) -> AsyncIterator[Link]:
        """Whatever goes wrong inside is raised as `Trouble`."""
        try:
            await asyncio.wait_for(self._is_up.wait(), PATIENCE_SECONDS)
        except TimeoutError:
            raise Trouble(UNREACHABLE) from None
        assert self._link
        with _explained(self._link):
            yield self._link

    def up(self) -> None:
        self._become("connected")

    def down(self) -> None:
        self._become("connecting")

    async def hear(self, message: Message) -> None:
        for binding_id in self.bindings.get(message.channel_id, ()):
            try:
                await self._db.write(intake.take, binding_id, message)
            except Refusal as refusal:
                await self._db.write(intake.explain, binding_id, refusal.message)
            except Exception:
                # Two of the libraries would swallow it. Raising keeps the message unacknowledged.
                logger.exception("A message from a chat channel could not be stored.")
                raise

    async def press(self, press: Press) -> str:
        bound = self.bindings.get(press.channel_id, ())
        answers = {await self._db.write(asking.answer, binding_id, press) for binding_id in bound}
        # One token under two names can have two bindings in a channel. At most one of them asked.
        return min(answers, key=lambda each: each in asking.REFUSALS, default=asking.TOO_LATE)

    def _become(self, status: str, problem: str | None = None) -> None:
        (self._is_up.set if status == "connected" else self._is_up.clear)()
        if self.state != (status, problem):
            self.state = status, problem
            self._on_change()


@contextmanager
def _explained(link: Link) -> Iterator[None]:
    try:
        with link.explained():
            yield
    except Trouble:
        raise
    except OSError:
        raise Trouble(UNREACHABLE) from None
    except Exception as error:
        # Without the error's own text, which may quote a token.
        where = "".join(traceback.format_tb(error.__traceback__))
        logger.error("A %s connection raised %s at:\n%s", link.secret.platform, type(error).__name__, where)
        raise Trouble("The connection hit an unexpected error. The server's log says where.") from None
