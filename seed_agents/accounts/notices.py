"""Tells every web process, this one included, that something in the accounts store has changed."""

import asyncio
import contextvars
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from sqlalchemy import Engine, func, select

_CHANNEL = "seed_agents_accounts"
_RETRY_SECONDS = 1

Listener = Callable[[str | None], None]
"""Is told what changed, or None if notices may have been missed."""


class Notices:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._is_shared = engine.dialect.name == "postgresql"
        self._sender = uuid4().hex
        self._listeners: dict[str, Listener] = {}
        self._listening: asyncio.Task[None] | None = None

    def listen(self, topic: str, listener: Listener) -> None:
        """A topic has one listener, so calling this again changes nothing."""
        self._listeners[topic] = listener
        if self._is_shared and (self._listening is None or self._listening.done()):
            # It outlives the request that happens to start it.
            self._listening = asyncio.create_task(self._keep_listening(), context=contextvars.Context())

    async def tell(self, topic: str, *keys: str) -> None:
        for key in keys:
            self._hear(topic, key)
        if self._is_shared:
            await asyncio.to_thread(self._notify, topic, keys)

    def _hear(self, topic: str, key: str | None) -> None:
        if listener := self._listeners.get(topic):
            listener(key)

    def _notify(self, topic: str, keys: tuple[str, ...]) -> None:
        with self._engine.begin() as connection:
            for key in keys:
                connection.execute(select(func.pg_notify(_CHANNEL, json.dumps([self._sender, topic, key]))))

    async def _keep_listening(self) -> None:
        import psycopg  # Only a site on Postgres pays for loading it.

        url = self._engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            with suppress(psycopg.OperationalError):
                async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
                    await connection.execute(f"LISTEN {_CHANNEL}")
                    for topic in list(self._listeners):
                        self._hear(topic, None)
                    async for notice in connection.notifies():
                        sender, topic, key = json.loads(notice.payload)
                        if sender != self._sender:
                            self._hear(topic, key)
            logging.getLogger(__name__).warning("The database cannot be reached. Trying again.")
            await asyncio.sleep(_RETRY_SECONDS)
