"""The signed client."""

from collections.abc import AsyncGenerator
from typing import Any, Self

import httpx

from seed_agents import net
from seed_agents.client.address import ServerAddress
from seed_agents.client.conversation import ask
from seed_agents.client.socket import SharedSocket
from seed_agents.client.watcher import Watcher
from seed_agents.protocol import cbor
from seed_agents.protocol.actions import Action, GetSession, RegisterSigner, ReplyT
from seed_agents.protocol.envelope import SIGNER_NOT_AUTHORIZED, Signer, seal
from seed_agents.protocol.errors import Malformed, Refusal, Unreachable
from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.frames import Frame
from seed_agents.protocol.health import Health
from seed_agents.protocol.keys import KeyPair

_CBOR = "application/cbor"
_TIMEOUT = httpx.Timeout(60, connect=10)
_HELD_TIMEOUT = httpx.Timeout(60, connect=10, read=None)
_HEALTH_TIMEOUT = httpx.Timeout(5)


def connection_pool(policy: net.Policy = net.ANYWHERE) -> httpx.AsyncClient:
    # Each running turn holds a connection, so a cap on them would make Stop wait behind the turns.
    return net.http_client(policy, limits=httpx.Limits(max_keepalive_connections=8))


class AgentsClient:
    """Talks to one server as one account. Every failure is a `SeedAgentsError`."""

    def __init__(
        self,
        url: str,
        signer: Signer | KeyPair,
        *,
        policy: net.Policy = net.ANYWHERE,
        http: httpx.AsyncClient | None = None,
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
            raise Refusal(
                f"{self.address.name} uses plain HTTP, where others could read a key. Use its https address."
            )
        try:
            return await self._post(action, self.signer)
        except Refusal as refusal:
            if self.signer.capability is None or SIGNER_NOT_AUTHORIZED not in refusal.message:
                raise
        await self._register_signer()
        return await self._post(action, self.signer)

    async def health(self) -> Health:
        response = await self._request("GET", self.address.health_url, timeout=_HEALTH_TIMEOUT)
        try:
            return Health.from_wire(response.json())
        except ValueError:
            raise self._not_an_agents_server(response) from None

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
        response = await self._request(
            "POST",
            self.address.message_url,
            content=seal(action.to_wire(), signer),
            headers={"Content-Type": _CBOR, "Accept": _CBOR},
            timeout=_HELD_TIMEOUT if action.holds_request else _TIMEOUT,
        )
        try:
            reply = cbor.decode(response.content)
        except Malformed:
            raise self._not_an_agents_server(response) from None
        match reply:
            case {"_": "Error", "message": str(message)}:
                raise Refusal(message, response.status_code, reply.get("code"))
            case {"_": str()} if response.is_success:
                return action.read_reply(reply)
            case _:
                raise self._not_an_agents_server(response)

    def _check_open(self) -> None:
        if self._is_closed or self._http.is_closed:
            raise Unreachable(f"The connection to {self.address.name} was closed.")

    async def _request(self, method: str, url: str, **options: Any) -> httpx.Response:
        self._check_open()
        try:
            response = await self._http.request(method, url, **options)
        except httpx.TimeoutException as error:
            raise Unreachable(f"The agents server at {self.address.name} did not answer in time.") from error
        except httpx.RequestError as error:
            reason = f" ({str(error).rstrip('.')})" if str(error) else ""
            raise Unreachable(f"Could not reach the agents server at {self.address.name}{reason}.") from error
        # The spent stream points back at the response, which would keep both bodies until a collection.
        response.stream = httpx.ByteStream(b"")
        return response

    def _not_an_agents_server(self, response: httpx.Response) -> Unreachable:
        return Unreachable(
            f"{self.address.name} did not answer as an agents server (HTTP {response.status_code}). "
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
