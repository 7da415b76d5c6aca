"""Keeps connections and couriers in step with the store, which any server process may write."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.server.background import log_failure
from seed_agents.server.channels import kakao
from seed_agents.server.channels.connection import Connection
from seed_agents.server.channels.courier import Courier
from seed_agents.server.channels.credentials import Secret, read_credentials
from seed_agents.server.channels.outlook import Bell, bell_for
from seed_agents.server.live.hub import Hub
from seed_agents.server.safety.admission import Admission
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store import bindings, chats
from seed_agents.server.store.database import Database, Transaction

NAP_SECONDS = 5
"""How soon an edit of the credentials file is noticed."""
IDLE_NAP_SECONDS = 60

Jobs = dict[Hashable, Callable[[], Coroutine[Any, Any, None]]]


class Channels:
    def __init__(self, db: Database, hub: Hub, settings: ServerSettings, admission: Admission) -> None:
        self._admission = admission
        self._db = db
        self._hub = hub
        self._settings = settings
        self._nap_seconds = NAP_SECONDS
        self._connections: dict[Secret, Connection] = {}
        self._tasks: dict[Hashable, asyncio.Task[None]] = {}
        """By the connection that it keeps, by that and a chat's id, or by a callback's URL."""

    async def keep(self) -> None:
        try:
            with bell_for(self._hub, bindings.TOPIC) as bell:
                while True:
                    bell.clear()
                    try:
                        await self._sweep(bell)
                    except Exception as error:
                        log_failure("The chat channels could not be brought up to date", error)
                    await bell.nap(self._nap_seconds)
        finally:
            self._connections = {}
            await self._stop(list(self._tasks))

    async def _sweep(self, bell: Bell) -> None:
        bound, due = await self._db.read(_work)
        self._nap_seconds = NAP_SECONDS if bound else IDLE_NAP_SECONDS
        secrets = await asyncio.to_thread(self._secrets_of, bound) if bound else {}
        await self._connect(bound, secrets, bell)
        connections = {
            binding_id: self._connections.get(secret)
            for binding_id, secret in secrets.items()
            if isinstance(secret, Secret)
        }
        jobs: Jobs = {connection: connection.keep for connection in self._connections.values()}
        for chat in due:
            if connection := connections.get(chat.binding_id):
                jobs[connection, chat.id] = Courier(self._db, self._hub, connection, chat.id).deliver
            elif chat.callback_url:
                jobs[chat.callback_url] = partial(kakao.call_back, self._db, self._hub, chat)
        for key in jobs.keys() - self._tasks.keys():
            self._tasks[key] = asyncio.create_task(self._run(key, jobs[key]))
        for binding in bound:
            secret, connection = secrets[binding.id], connections.get(binding.id)
            by_webhook = ("connected", None) if isinstance(secret, Secret) else ("failed", secret)
            status, problem = connection.state if connection else by_webhook
            if (status, problem) != (binding.status, binding.problem):
                await self._db.write(bindings.change_to, binding.id, status=status, problem=problem)

    def _secrets_of(self, bound: Sequence[Row]) -> dict[str, Secret | str]:
        """For each binding, its secret or why it has none."""
        credentials, found = read_credentials(self._settings), {}
        for binding in bound:
            try:
                self._admission.require_owner(binding.account)
                found[binding.id] = credentials.secret(binding.account, binding.credential, binding.platform)
            except Refusal as refusal:
                found[binding.id] = refusal.message
        return found

    async def _connect(self, bound: Sequence[Row], secrets: dict[str, Secret | str], bell: Bell) -> None:
        wanted: dict[Secret, dict[str, list[str]]] = {}
        for binding in bound:
            if isinstance(secret := secrets[binding.id], Secret) and binding.platform != "kakao":
                wanted.setdefault(secret, {}).setdefault(binding.channel_id, []).append(binding.id)
        for secret in self._connections.keys() - wanted.keys():
            unwanted = self._connections.pop(secret)
            await self._stop(
                [key for key in self._tasks if unwanted in (key if isinstance(key, tuple) else [key])]
            )
        for secret, channels in wanted.items():
            if secret not in self._connections:
                self._connections[secret] = Connection(self._db, self._settings, secret, bell.set)
            self._connections[secret].bindings = channels

    async def _run(self, key: Hashable, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """The next sweep starts it again if it is still wanted."""
        try:
            await job()
        except Exception as error:
            log_failure("Work for a chat channel failed", error)
        finally:
            self._tasks.pop(key, None)

    async def _stop(self, keys: list[Hashable]) -> None:
        stopping = [self._tasks.pop(key) for key in keys]
        for task in stopping:
            task.cancel()
        await asyncio.gather(*stopping, return_exceptions=True)


def _work(tx: Transaction) -> tuple[Sequence[Row], Sequence[Row]]:
    bound = bindings.matching(tx)
    return bound, chats.due(tx) if bound else []
