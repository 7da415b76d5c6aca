"""The one WebSocket that all of a client's watchers share. It is open only while there are any."""

import asyncio
import json
import random
from asyncio import sleep
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from seed_agents import net
from seed_agents.client.address import ServerAddress
from seed_agents.client.watcher import Disconnected, Watcher
from seed_agents.protocol.actions import Subscribe
from seed_agents.protocol.envelope import SIGNER_NOT_AUTHORIZED, Signer, seal
from seed_agents.protocol.errors import Malformed, Refusal, SeedAgentsError, Unreachable
from seed_agents.protocol.frames import ErrorFrame, Frame, KeyedFrame, Subscribed, parse_frame

FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 10.0
MAX_ABANDONED_KEYS = 24
"""The wire has no unsubscribe, so past this many keys that nobody watches, the socket is replaced."""
_MAX_FRAME_BYTES = 64 * 1024 * 1024
_ANSWER_SECONDS = 20


class _ConnectDirectly(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """The library would follow it without asking the policy. Actions follow none either."""
        return exc


class SharedSocket:
    def __init__(
        self,
        address: ServerAddress,
        signer: Signer,
        policy: net.Policy,
        register_signer: Callable[[], Awaitable[None]],
    ) -> None:
        self._address, self._signer, self._policy = address, signer, policy
        self._register_signer = register_signer
        self._watchers: list[Watcher] = []
        self._task: asyncio.Task[None] | None = None
        self._work = asyncio.Event()
        self._pending: tuple[Watcher, asyncio.Future[ErrorFrame | None]] | None = None
        self._retry_seconds = FIRST_RETRY_SECONDS

    def add(self, watcher: Watcher) -> None:
        watcher.ask_to_subscribe = self._work.set
        self._watchers.append(watcher)
        self._work.set()
        if self._task is None:
            self._task = asyncio.create_task(self._stay_connected())

    def remove(self, watcher: Watcher) -> None:
        if watcher in self._watchers:
            self._watchers.remove(watcher)
        if not self._watchers and self._task:
            self._task.cancel()
            self._task = None

    async def aclose(self) -> None:
        task = self._task
        self._fail_all(Unreachable(f"The connection to {self._address.name} was closed."))
        if task:
            await asyncio.wait([task])

    def _fail_all(self, error: SeedAgentsError) -> None:
        for watcher in list(self._watchers):
            watcher.put(error)
            self.remove(watcher)

    async def _stay_connected(self) -> None:
        self._retry_seconds = FIRST_RETRY_SECONDS
        while True:
            try:
                await self._serve_one_connection()
                continue
            except (OSError, WebSocketException, net.AddressError, Unreachable, json.JSONDecodeError):
                pass
            except Malformed as error:
                return self._fail_all(error)
            except Exception as error:
                # Such as a frame that is not text. Watchers would otherwise wait for ever on a dead task.
                return self._fail_all(Unreachable(f"The connection to {self._address.name} failed: {error}"))
            lost = Disconnected(message=f"Could not reach the agents server at {self._address.name}.")
            for watcher in self._watchers:
                watcher.put(lost)
            await sleep(self._retry_seconds * random.uniform(0.75, 1.25))
            self._retry_seconds = min(self._retry_seconds * 2, LONGEST_RETRY_SECONDS)

    async def _serve_one_connection(self) -> None:
        """Returns when the socket should be replaced, and raises when it is lost."""
        for watcher in self._watchers:
            watcher.needs_subscribing = True
        async with _ConnectDirectly(self._address.socket_url, **await self._connect_options()) as socket:
            tasks = [asyncio.create_task(job(socket)) for job in (self._read, self._subscribe_watchers)]
            try:
                finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
            await asyncio.gather(*finished)

    async def _connect_options(self) -> dict[str, Any]:
        host, port = self._address.host_and_port
        secure = self._address.url.startswith("https:")
        options: dict[str, Any] = {"max_size": _MAX_FRAME_BYTES, "close_timeout": 1, "compression": None}
        options["ssl"] = net.ssl_context() if secure else None
        if self._address.is_local:
            options["proxy"] = None
        if not self._policy.trusts(host, port):
            options |= {"host": (await self._policy.resolve(host, port))[0], "proxy": None}
        return options

    async def _read(self, socket: ClientConnection) -> None:
        while True:
            frame = parse_frame(_decode(await socket.recv()))
            if isinstance(frame, ErrorFrame) and frame.key:
                self._end(frame)
            elif self._pending:
                self._settle(frame, *self._pending)
            if isinstance(frame, KeyedFrame):
                for watcher in self._watchers:
                    if watcher.wants(frame):
                        watcher.put(frame)

    def _end(self, lost: ErrorFrame) -> None:
        for watcher in [
            each for each in self._watchers if each.key == lost.key and not each.needs_subscribing
        ]:
            watcher.put(Refusal(lost.message, 404, code=lost.code))
            self.remove(watcher)

    def _settle(
        self, frame: Frame | None, watcher: Watcher, answer: asyncio.Future[ErrorFrame | None]
    ) -> None:
        if answer.done():
            return
        if isinstance(frame, ErrorFrame):
            answer.set_result(frame)
        elif isinstance(frame, Subscribed):
            # Done here, not by the task that asked, because the replay follows at once.
            watcher.needs_subscribing = False
            watcher.put(frame)
            answer.set_result(None)

    async def _subscribe_watchers(self, socket: ClientConnection) -> None:
        """One at a time, because an error frame does not say which key it is about."""
        keys: set[str] = set()
        while len(keys - {watcher.key for watcher in self._watchers}) <= MAX_ABANDONED_KEYS:
            watcher = next((each for each in self._watchers if each.needs_subscribing), None)
            if watcher is None:
                self._retry_seconds = FIRST_RETRY_SECONDS
                self._work.clear()
                await self._work.wait()
                continue
            error = await self._subscribe(socket, watcher)
            if error and SIGNER_NOT_AUTHORIZED in error.message:
                with suppress(Refusal):
                    await self._register_signer()
                error = await self._subscribe(socket, watcher)
            if error:
                watcher.put(Refusal(error.message, code=error.code))
                self.remove(watcher)
            else:
                keys.add(watcher.key)

    async def _subscribe(self, socket: ClientConnection, watcher: Watcher) -> ErrorFrame | None:
        # A run tree's journals each count from 1, so they are replayed whole and the watcher drops repeats.
        action = Subscribe(key=watcher.key, after_seq=watcher.seq if watcher.scope == "sessions" else None)
        answer: asyncio.Future[ErrorFrame | None] = asyncio.get_running_loop().create_future()
        self._pending = (watcher, answer)
        await socket.send(seal(action.to_wire(), self._signer))
        # Python 3.11's `wait_for` drops a cancellation that comes with the answer.
        async with asyncio.timeout(_ANSWER_SECONDS):
            return await answer


def _decode(message: str | bytes) -> Any:
    """A JavaScript server cuts long text by UTF-16 units, and half an emoji cannot be encoded again."""
    data = json.loads(message)
    if isinstance(message, str) and "\\ud" in message:
        return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    return data
