"""The WebSocket: signed subscriptions in, JSON frames out."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, suppress
from functools import partial

from sqlalchemy import Row
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from seed_agents.protocol import cbor
from seed_agents.protocol.actions import Subscribe, parse_action
from seed_agents.protocol.errors import Malformed, Refusal, TooSoon
from seed_agents.protocol.frames import Connected, ErrorFrame, Frame, Subscribed
from seed_agents.protocol.health import SIGNER_REVOKED
from seed_agents.protocol.model import json_text
from seed_agents.protocol.signing import now_ms
from seed_agents.server.api import journals
from seed_agents.server.api.access import AGENT, RUN, SESSION, Kind, Level, agent_of, authorize
from seed_agents.server.api.http import as_refusal
from seed_agents.server.live.hub import NEWS_MISSED, Audience, Notice
from seed_agents.server.live.outbox import Entry, Outbox
from seed_agents.server.live.subscriptions import Subscriptions
from seed_agents.server.metrics import SOCKETS
from seed_agents.server.server import Server
from seed_agents.server.store import agents, collaborators, events, journal, runs, sessions
from seed_agents.server.store.database import Transaction

MAX_KEYS = 1000
MAX_FRAME_BYTES = 512 * 1024
REPLAY_PAGE = 200
POLICY_VIOLATION, TRY_AGAIN_LATER = 1008, 1013
SECONDS_TO_SUBSCRIBE = 60
SECONDS_TO_CLOSE = 1
KIND_OF_SCOPE = {"agents": AGENT, "sessions": SESSION, "runs": RUN}


async def serve(socket: WebSocket) -> None:
    server: Server = socket.state.server
    if server.socket_room.is_full:
        await socket.accept()
        await socket.close(TRY_AGAIN_LATER, "Too many sockets")
        return
    with server.socket_room.place():
        await socket.accept()
        await _converse(socket, Listener(server))


async def _converse(socket: WebSocket, listener: "Listener") -> None:
    tasks = [
        asyncio.create_task(work)
        for work in (
            listener.read(socket),
            listener.outbox.send_to(socket),
            listener.outbox.overflowed.wait(),
        )
    ]
    try:
        with SOCKETS.track_inprogress():
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        listener.leave()
        for task in tasks:
            task.cancel()
    with suppress(WebSocketDisconnect, TimeoutError):
        for task in done:
            task.result()
        if listener.outbox.overflowed.is_set():
            await asyncio.wait_for(socket.close(*listener.farewell), SECONDS_TO_CLOSE)


class Listener:
    """One socket's subscriptions."""

    def __init__(self, server: Server) -> None:
        self.outbox = Outbox()
        self._server = server
        self._subscriptions: Subscriptions | None = None
        self._protocol = 1
        self._gone = False
        self._signers: set[str] = set()
        self._held = ExitStack()
        self.farewell = TRY_AGAIN_LATER, "Too far behind"
        self._patience = asyncio.get_running_loop().call_later(
            SECONDS_TO_SUBSCRIBE, self._cut, "No subscription"
        )
        server.hub.listeners[SIGNER_REVOKED].add(self._on_revoked)
        # The client then connects again, and resumes from the log.
        server.hub.listeners[NEWS_MISSED].add(self.outbox.overflowed.set)

    def deliver(self, notice: Notice) -> None:
        if self._subscriptions:
            self.outbox.put(notice.addressed_to(self._subscriptions.account).text_for(self._protocol))

    def leave(self) -> None:
        self._gone = True
        self._patience.cancel()
        self._held.close()
        self._server.hub.listeners[SIGNER_REVOKED].discard(self._on_revoked)
        self._server.hub.listeners[NEWS_MISSED].discard(self.outbox.overflowed.set)
        self._server.hub.on_audience.discard(self._follow)
        if self._subscriptions:
            self._subscriptions.clear()

    async def read(self, socket: WebSocket) -> None:
        self._send(Connected(connected_at=now_ms()))
        while (message := await socket.receive())["type"] == "websocket.receive":
            try:
                await self._subscribe(_signed_bytes(message))
            except Exception as error:
                if (refusal := as_refusal(error)).status == 503:
                    # An error frame is final to a client, whereas it opens a closed socket again.
                    self.outbox.overflowed.set()
                else:
                    self._send(ErrorFrame(message=refusal.message, code=refusal.code))

    def _on_revoked(self, account: str, signer: str) -> None:
        if signer in self._signers and self._subscriptions and self._subscriptions.account == account:
            self._cut("Sign-in revoked")

    def _cut(self, reason: str) -> None:
        self.farewell = POLICY_VIOLATION, reason
        self.outbox.overflowed.set()

    async def _wait_for_turn(self, account: str) -> None:
        """Clients take a refusal as final, so a socket that asks too fast is slowed instead."""
        while True:
            try:
                return self._server.rates.take(account, writes=True)
            except TooSoon as wait:
                await asyncio.sleep(wait.seconds)

    async def _subscribe(self, data: bytes) -> None:
        envelope = await self._server.signers.authenticate(data)
        action = parse_action(envelope.action)
        if not isinstance(action, Subscribe):
            raise Refusal("The WebSocket takes only Subscribe.")
        if (held := self._subscriptions) is None:
            self._held.enter_context(self._server.socket_room.place_of(envelope.account_id))
            held = self._subscriptions = Subscriptions(self._server.hub, self, envelope.account_id)
            self._patience.cancel()
        if held.account != envelope.account_id:
            raise Refusal("This socket belongs to another account.")
        if len(held.by_key) >= MAX_KEYS and action.key not in held.by_key:
            raise Refusal(f"A socket can hold at most {MAX_KEYS} subscriptions.")
        self._protocol = envelope.protocol
        self._signers.add(envelope.signer_id)
        await self._wait_for_turn(held.account)
        # Taken in line with the writes, so that each change is either in the replay or delivered live.
        await self._server.db.write(self._snapshot, held, action)

    def _snapshot(self, tx: Transaction, subscriptions: Subscriptions, action: Subscribe) -> None:
        account, key = subscriptions.account, action.key
        scope, _, resource_id = key.partition("/")
        if scope == "account":
            if resource_id != account:
                raise Refusal("An account can subscribe only to itself.", 403)
            join = partial(subscriptions.add_account, collaborators.shared_with(tx, account))
            tx.after_commit(self._join, key, account, join, [], None)
            return
        if (kind := KIND_OF_SCOPE.get(scope)) is None:
            raise Refusal("A key starts with account/, agents/, sessions/ or runs/.")
        resource = authorize(tx, account, Level.READ, kind, resource_id)
        self._server.admission.require(account, resource.account)
        audience = collaborators.audience_of(tx, agent_of(tx, resource))
        join = partial(subscriptions.add, key, audience, resource.visitor if kind.private else None)
        state, history = self._present_and_past(tx, kind, resource, max(action.after_seq or 0, 0))
        tx.after_commit(self._join, key, account, join, state, history)

    def _present_and_past(
        self, tx: Transaction, kind: Kind, resource: Row, after: int
    ) -> tuple[list[Notice], Entry | None]:
        if kind is AGENT:
            return [agents.change_notice(resource)], None
        if kind is SESSION:
            return [sessions.change_notice(resource)], self._replay(resource, after)
        if resource.root_run_id != resource.id:
            raise Refusal("Subscribe to the root of this run's tree.")
        state = [runs.change_notice(run) for run in runs.tree(tx, root_run_id=resource.id)]
        lengths = journal.lengths_in_tree(tx, resource.id)
        return state, journals.replay(self._server.db, resource.id, lengths, after, self._protocol)

    def _join(
        self, key: str, account: str, join: Callable[[], None], state: list[Notice], history: Entry | None
    ) -> None:
        if self._gone:
            return
        join()
        self._server.hub.on_audience.add(self._follow)
        self._send(Subscribed(key=key, account_id=account))
        for notice in state:
            self.deliver(notice)
        if history:
            self.outbox.put(history)
        for notice in self._server.replies.missed_in(key.removeprefix("sessions/")):
            self.deliver(notice)

    def _follow(self, audience: Audience) -> None:
        for key in self._subscriptions.follow(audience) if self._subscriptions else ():
            self._send(ErrorFrame(message="You no longer have access to this.", code="access_lost", key=key))

    def _send(self, frame: Frame) -> None:
        self.outbox.put(json_text(frame.to_wire()))

    async def _replay(self, session: Row, after: int) -> AsyncIterator[str]:
        """The log as it stood at the snapshot, read a page at a time as the socket takes it."""
        for start in range(after, session.last_seq, REPLAY_PAGE):
            before = min(start + REPLAY_PAGE, session.last_seq) + 1
            for text in await self._server.db.read(self._replay_page, session.id, start, before):
                yield text

    def _replay_page(self, tx: Transaction, session_id: str, after: int, before: int) -> list[str]:
        records = events.between(tx, session_id, after, before, whole=self._protocol < 2)
        return [json_text(events.append_frame(cbor.decode(record))) for record in records]


def _signed_bytes(message: Message) -> bytes:
    data = message.get("bytes") or message.get("text") or b""
    if len(data) > MAX_FRAME_BYTES:
        raise Refusal(f"The frame is larger than {MAX_FRAME_BYTES >> 10} KiB.")
    if isinstance(data, bytes):
        return data
    try:
        # `iter` keeps a lone number from being read as a length to allocate.
        return bytes(iter(json.loads(data)))
    except (ValueError, TypeError, RecursionError):
        raise Malformed("A text frame must be a JSON list of an envelope's bytes.") from None
