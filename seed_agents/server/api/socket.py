"""The WebSocket: signed subscriptions in, JSON frames out."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress

from sqlalchemy import Row
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from seed_agents.protocol import cbor
from seed_agents.protocol.actions import Subscribe, parse_action
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.frames import Connected, ErrorFrame, Subscribed
from seed_agents.protocol.signing import now_ms
from seed_agents.server.api import journals
from seed_agents.server.api.access import AGENT, RUN, SESSION, Level, authorize
from seed_agents.server.api.http import as_refusal
from seed_agents.server.live.hub import Notice, frame_text
from seed_agents.server.live.outbox import Entry, Outbox
from seed_agents.server.server import Server
from seed_agents.server.store import agents, events, journal, runs, sessions
from seed_agents.server.store.database import Transaction

MAX_KEYS = 1000
MAX_FRAME_BYTES = 512 * 1024
REPLAY_PAGE = 200
TRY_AGAIN_LATER = 1013
SECONDS_TO_CLOSE = 1


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    listener = Listener(socket.state.server)
    tasks = [
        asyncio.create_task(work)
        for work in (
            listener.read(socket),
            listener.outbox.send_to(socket),
            listener.outbox.overflowed.wait(),
        )
    ]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        listener.leave()
        for task in tasks:
            task.cancel()
    with suppress(WebSocketDisconnect, TimeoutError):
        for task in done:
            task.result()
        if listener.outbox.overflowed.is_set():
            await asyncio.wait_for(socket.close(TRY_AGAIN_LATER, "Too far behind"), SECONDS_TO_CLOSE)


class Listener:
    """One socket's subscriptions."""

    def __init__(self, server: Server) -> None:
        self.outbox = Outbox()
        self._server = server
        self._keys: set[str] = set()
        self._account: str | None = None
        self._protocol = 1
        self._gone = False

    def deliver(self, notice: Notice) -> None:
        self.outbox.put(notice.text_for(self._protocol))

    def leave(self) -> None:
        self._gone = True
        for key in self._keys:
            self._server.hub.remove(key, self)

    async def read(self, socket: WebSocket) -> None:
        self.outbox.put(frame_text(Connected(connected_at=now_ms()).to_wire()))
        while (message := await socket.receive())["type"] == "websocket.receive":
            try:
                await self._subscribe(_signed_bytes(message))
            except Exception as error:
                self.outbox.put(frame_text(ErrorFrame(message=as_refusal(error).message).to_wire()))

    async def _subscribe(self, data: bytes) -> None:
        envelope = await self._server.signers.authenticate(data)
        action = parse_action(envelope.action)
        if not isinstance(action, Subscribe):
            raise Refusal("The WebSocket takes only Subscribe.")
        if self._account not in (None, envelope.account_id):
            raise Refusal("This socket belongs to another account.")
        if len(self._keys) >= MAX_KEYS and action.key not in self._keys:
            raise Refusal(f"A socket can hold at most {MAX_KEYS} subscriptions.")
        self._account, self._protocol = envelope.account_id, envelope.protocol
        # Taken in line with the writes, so that each change is either in the replay or delivered live.
        await self._server.db.write(self._snapshot, envelope.account_id, action)

    def _snapshot(self, tx: Transaction, account: str, action: Subscribe) -> None:
        scope, _, resource_id = action.key.partition("/")
        session = history = None
        after = max(action.after_seq or 0, 0)
        match scope:
            case "account":
                if resource_id != account:
                    raise Refusal("An account can subscribe only to itself.", 403)
                state = []
            case "agents":
                state = [agents.change_notice(authorize(tx, account, Level.READ, AGENT, resource_id))]
            case "sessions":
                session = authorize(tx, account, Level.READ, SESSION, resource_id)
                state = [sessions.change_notice(session)]
                history = self._replay(session, after)
            case "runs":
                if authorize(tx, account, Level.READ, RUN, resource_id).root_run_id != resource_id:
                    raise Refusal("Subscribe to the root of this run's tree.")
                state = [runs.change_notice(run) for run in runs.tree(tx, root_run_id=resource_id)]
                lengths = journal.lengths_in_tree(tx, resource_id)
                history = journals.replay(self._server.db, resource_id, lengths, after, self._protocol)
            case _:
                raise Refusal("A key starts with account/, agents/, sessions/ or runs/.")
        tx.after_commit(self._join, account, action, state, history, session)

    def _join(
        self, account: str, action: Subscribe, state: list[Notice], history: Entry | None, session: Row | None
    ) -> None:
        if self._gone:
            return
        self._keys.add(action.key)
        self._server.hub.add(action.key, self)
        self.outbox.put(frame_text(Subscribed(key=action.key, account_id=account).to_wire()))
        for notice in state:
            self.deliver(notice)
        if history:
            self.outbox.put(history)
        if session and (turn := self._server.hub.turns.get(session.id)):
            self.deliver(turn.so_far())

    async def _replay(self, session: Row, after: int) -> AsyncIterator[str]:
        """The log as it stood at the snapshot, read a page at a time as the socket takes it."""
        for start in range(after, session.last_seq, REPLAY_PAGE):
            before = min(start + REPLAY_PAGE, session.last_seq) + 1
            for text in await self._server.db.read(self._replay_page, session.id, start, before):
                yield text

    def _replay_page(self, tx: Transaction, session_id: str, after: int, before: int) -> list[str]:
        records = events.between(tx, session_id, after, before, whole=self._protocol < 2)
        return [frame_text(events.append_frame(cbor.decode(record))) for record in records]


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
