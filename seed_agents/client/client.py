"""The signed client."""

import gc
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, Self

import httpx2
from pydantic_core import from_json

from seed_agents import net
from seed_agents.client.address import ServerAddress
from seed_agents.client.conversation import ask
from seed_agents.client.socket import SharedSocket
from seed_agents.client.watcher import Watcher
from seed_agents.protocol import cbor
from seed_agents.protocol.actions import Action, GetSession, RegisterSigner, ReplyT
from seed_agents.protocol.envelope import INVALID_SIGNATURE, SIGNER_NOT_AUTHORIZED, Signer, seal
from seed_agents.protocol.errors import Malformed, Refusal, Unreachable
from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.frames import Frame
from seed_agents.protocol.health import Health
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.model import JsonMap

MAX_REPLY_BYTES = 64 << 20
MAX_FILE_REPLY_BYTES = 256 << 20
_MAX_HEALTH_BYTES = 1 << 20
_CBOR = "application/cbor"
_TIMEOUT = httpx2.Timeout(60, connect=10)
_HELD_TIMEOUT = httpx2.Timeout(60, connect=10, read=None)
_HEALTH_TIMEOUT = httpx2.Timeout(5)


def connection_pool(policy: net.Policy = net.ANYWHERE) -> httpx2.AsyncClient:
    # Each running turn holds a connection, so a cap on them would make Stop wait behind the turns.
    return net.http_client(policy, limits=httpx2.Limits(max_keepalive_connections=8))


class AgentsClient:
    """Talks to one server as one account. Every failure is a `SeedAgentsError`."""

    def __init__(
        self,
        url: str,
        signer: Signer | KeyPair,
        *,
        policy: net.Policy = net.ANYWHERE,
        http: httpx2.AsyncClient | None = None,
    ) -> None:
        """Clients can share one `http` made by `connection_pool`; closing it is then the caller's job."""
        self.address = ServerAddress.parse(url)
        self.signer = Signer(signer) if isinstance(signer, KeyPair) else signer
        self._http = http or connection_pool(policy)
        self._owns_http = http is None
        self._is_closed = False
        self._socket = SharedSocket(self.address, self.signer, policy, self._register_signer)

    @property
    def account_id(self) -> str:
        return self.signer.account_id

    async def send(self, action: Action[ReplyT]) -> ReplyT:
        if action.holds_secret and not self.address.can_carry_secrets:
            raise Refusal(self.address.why_no_secrets)
        try:
            return await self._post(action, self.signer)
        except Refusal as refusal:
            if self.signer.capability is None or SIGNER_NOT_AUTHORIZED not in refusal.message:
                raise
        await self._register_signer()
        return await self._post(action, self.signer)

    async def health(self) -> Health:
        status, body = await self._request(
            "GET", self.address.health_url, _MAX_HEALTH_BYTES, timeout=_HEALTH_TIMEOUT
        )
        try:
            return Health.from_wire(from_json(body))
        except ValueError:
            raise self._not_an_agents_server(status) from None

    async def watch(self, key: str, after_seq: int = 0) -> AsyncGenerator[Frame]:
        """Yields the frames of `account/<id>`, `agents/<id>`, `sessions/<id>` or `runs/<root id>`.

        A session's events after `after_seq` come once each and in order, across any number of reconnections.
        A lost connection yields `Disconnected`, and each new one `Subscribed`. Raises `Refusal` if the server
        turns the key down.
        """
        self._check_open()
        watcher = Watcher(key, after_seq, self._events_after)
        self._socket.add(watcher)
        try:
            while True:
                for frame in await watcher.next_frames():
                    yield frame
        finally:
            self._socket.remove(watcher)

    def ask(self, session_id: str, text: str) -> AsyncGenerator[str]:
        """Waits for the session to be idle, sends a message, and yields the answer as it is written."""
        return ask(self, session_id, text)

    async def aclose(self) -> None:
        self._is_closed = True
        await self._socket.aclose()
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _post(self, action: Action[ReplyT], signer: Signer) -> ReplyT:
        fields = action.to_wire()
        try:
            return await self._post_fields(action, fields, signer)
        except Refusal as refusal:
            if INVALID_SIGNATURE not in refusal.message or (unmarked := _without_marks(fields)) == fields:
                raise
        # Seed's own server drops a string's byte order mark as it decodes, which breaks the signature.
        return await self._post_fields(action, unmarked, signer)

    async def _post_fields(self, action: Action[ReplyT], fields: JsonMap, signer: Signer) -> ReplyT:
        status, body = await self._request(
            "POST",
            self.address.message_url,
            MAX_FILE_REPLY_BYTES if action.may_return_whole_file else MAX_REPLY_BYTES,
            content=seal(fields, signer),
            headers={"Content-Type": _CBOR, "Accept": _CBOR},
            timeout=_HELD_TIMEOUT if action.holds_request else _TIMEOUT,
        )
        with _collector_paused():
            return self._read_reply(action, status, body)

    def _read_reply(self, action: Action[ReplyT], status: int, body: bytes) -> ReplyT:
        try:
            reply = cbor.decode(body)
        except cbor.TooManyValues:
            limit = f"the limit of {cbor.MAX_VALUES:,} values"
            raise Refusal(f"{self.address.name} answered with more than {limit}.", 502) from None
        except Malformed:
            raise self._not_an_agents_server(status) from None
        match reply:
            case {"_": "Error", "message": str(message)}:
                raise Refusal(message, status, reply.get("code"))
            case {"_": str()} if httpx2.codes.is_success(status):
                return action.read_reply(reply)
            case _:
                raise self._not_an_agents_server(status)

    def _check_open(self) -> None:
        if self._is_closed or self._http.is_closed:
            raise Unreachable(f"The connection to {self.address.name} was closed.")

    async def _request(self, method: str, url: str, max_bytes: int, **options: Any) -> tuple[int, bytes]:
        """The status and the body."""
        self._check_open()
        name = self.address.name
        try:
            async with self._http.stream(method, url, **options) as response:
                body = b"".join([chunk async for chunk in net.body_of(response, max_bytes)])
        except net.TooLarge:
            # Not `Unreachable`, which callers take as a reason to ask again.
            raise Refusal(
                f"{name} answered with more than the limit of {max_bytes >> 20} MiB.", 502
            ) from None
        except httpx2.TimeoutException as error:
            raise Unreachable(f"The agents server at {name} did not answer in time.") from error
        except httpx2.RequestError as error:
            # anyio's words for a closed port add nothing to ours.
            detail = str(error).removeprefix("All connection attempts failed").rstrip(".")
            reason = f" ({detail})" if detail else ""
            raise Unreachable(f"Could not reach the agents server at {name}{reason}.") from error
        # The spent stream points back at the response, which would keep what was sent until a collection.
        response.stream = httpx2.ByteStream(b"")
        return response.status_code, body

    def _not_an_agents_server(self, status: int) -> Unreachable:
        return Unreachable(
            f"{self.address.name} did not answer as an agents server (HTTP {status}). "
            "It may be down, or the address may be wrong."
        )

    async def _register_signer(self) -> None:
        """Older servers ignore a capability in the envelope, and must be shown it once."""
        if self.signer.capability is not None:
            await self._post(RegisterSigner(capability=self.signer.capability), Signer(self.signer.key))

    async def _events_after(
        self, session_id: str, after_seq: int, before_seq: int | None
    ) -> list[SessionEvent]:
        read = GetSession(session_id=session_id, after_seq=after_seq, before_seq=before_seq)
        reply = await self.send(read)
        if reply.has_more_before and reply.events and (first := reply.events[0].seq) > after_seq + 1:
            return await self._events_after(session_id, after_seq, first) + reply.events
        # Protocol 1 servers ignore `before_seq`.
        return [event for event in reply.events if before_seq is None or event.seq < before_seq]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A reply has no cycles, and looking for them in a large one costs several times its parsing."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _without_marks(value: Any) -> Any:
    match value:
        case str():
            return value.lstrip("\ufeff")
        case {"text": str(text), "annotations": [_, *_]} if text.startswith("\ufeff"):
            # Annotations count characters, so a word joiner, which is as invisible, keeps them in place.
            return _without_marks(value | {"text": f"\u2060{text[1:]}"})
        case dict():
            return {_without_marks(key): _without_marks(item) for key, item in value.items()}
        case list() | tuple():
            return [_without_marks(item) for item in value]
        case _:
            return value
