"""Carries news between workers by LISTEN and NOTIFY, so that all hear of commits in the same order."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import OperationalError

from seed_agents.server.live.hub import NEWS_MISSED, Hub, News
from seed_agents.server.workers.parcels import Parcel, Unpacker, pack

logger = logging.getLogger(__name__)

CHANNEL = "seed_agents"
_NOTIFY = text(f"SELECT pg_notify('{CHANNEL}', piece) FROM unnest(CAST(:pieces AS text[])) AS piece")


@dataclass
class _Awaited:
    """A transaction of ours whose effects wait for its own notification, and so for all earlier ones."""

    apply: Callable[[], None]
    over: asyncio.Event


class Post:
    def __init__(self, worker: str, hub: Hub, engine: Engine, in_line: Callable[..., object]) -> None:
        """`in_line` runs a function behind the writes that this worker has queued."""
        self._worker, self._hub, self._engine, self._in_line = worker, hub, engine, in_line
        self._numbers = count(1)
        self._awaited: dict[int, _Awaited] = {}
        self._outgoing: deque[News] = deque()
        self._sending = False
        self._unpacker: Unpacker | None = None
        hub.relay = self._relay

    def enclose(self, connection: Connection, news: Sequence[News], apply: Callable[[], None]) -> int:
        """Sends `news` if the transaction commits. Returns a number for `settle` or `forget`."""
        number = next(self._numbers)
        connection.execute(_NOTIFY, {"pieces": pack(Parcel(self._worker, number, news))})
        self._awaited[number] = awaited = _Awaited(apply, asyncio.Event())
        if self._unpacker is None:
            awaited.over.set()
        return number

    async def settle(self, number: int) -> None:
        """Returns once the effects of a committed transaction have been applied."""
        if awaited := self._awaited.get(number):
            await awaited.over.wait()
            self._apply(number)

    def forget(self, number: int) -> None:
        self._awaited.pop(number, None)

    def start_listening(self) -> None:
        self._unpacker = Unpacker()
        self._hub.hear(NEWS_MISSED)

    def stop_listening(self) -> None:
        self._unpacker = None
        for awaited in list(self._awaited.values()):
            awaited.over.set()
        self._hub.hear(NEWS_MISSED)

    def receive(self, payload: str) -> None:
        if not (parcel := self._unpacker and self._unpacker.take(payload)):
            return
        if parcel.sender == self._worker:
            self._apply(parcel.number)
        else:
            for news in parcel.news:
                self._hub.hear(*news)

    def _apply(self, number: int) -> None:
        if awaited := self._awaited.pop(number, None):
            awaited.over.set()
            awaited.apply()

    def _relay(self, news: News) -> None:
        if self._unpacker:
            self._outgoing.append(news)
            if not self._sending:
                self._sending = True
                # In line, so that a reply's last tokens go out before the event that stores it.
                self._in_line(self._send_outgoing)

    def _send_outgoing(self) -> None:
        self._sending = False
        news = [self._outgoing.popleft() for _ in range(len(self._outgoing))]
        try:
            with self._engine.begin() as connection:
                connection.execute(_NOTIFY, {"pieces": pack(Parcel(self._worker, 0, news))})
        except OperationalError:
            logger.warning("Live news could not be sent to the other workers.")
