"""One session, kept current for all the tabs of a sign-in."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import AbstractContextManager, aclosing, asynccontextmanager, contextmanager, suppress

import reflex as rx

from seed_agents.client import AgentsClient, Disconnected, Refusal, SeedAgentsError, Unreachable
from seed_agents.client.events import whole_event
from seed_agents.protocol.actions import (
    GetAgent,
    GetSession,
    GetSessionReply,
    ListSessionPartings,
    Parting,
    StopSession,
)
from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolCall, ToolResult
from seed_agents.protocol.frames import (
    ACCESS_HINTS,
    AccountChanged,
    EventAppended,
    Hint,
    PartialAppended,
    SessionChanged,
    Subscribed,
)
from seed_agents.protocol.records import AgentInfo, ModelChoice, SessionInfo
from seed_agents.protocol.teams import ROSTER_CHANGED
from seed_agents.state.connections import connect
from seed_agents.state.handlers import route_id, route_server
from seed_agents.state.hub import Changes, Hub
from seed_agents.state.identity import current_sign_in, while_signed_in
from seed_agents.state.transcript import partings
from seed_agents.state.transcript.links import Links
from seed_agents.state.transcript.live import LiveTurn
from seed_agents.state.transcript.log import Log
from seed_agents.state.transcript.rows import is_from_person, is_reply

PAGE_SIZE = 60
BATCH_SECONDS = 0.1
RETRY_SECONDS = 2.0
_LAST_EVENTS_SECONDS = 1.0


class SessionFeed:
    def __init__(self, client: AgentsClient, session_id: str) -> None:
        self.client, self.session_id = client, session_id
        self.changes = Changes()
        self.growth = Changes()
        """More of a reply or of a tool's output, which only the transcript needs to hear of."""
        self.log, self.live = Log(), LiveTurn()
        self.session: SessionInfo | None = None
        self.agent: AgentInfo | None = None
        self.assigned_model: ModelChoice | None = None
        self.protocol: int | None = None
        self.extensions: list[str] | None = None
        self.has_earlier = False
        """The server has events before those in the log."""
        self.problem: SeedAgentsError | None = None
        """While it is `Unreachable` the feed keeps trying. Any other has ended it."""
        self._expected: dict[str, str] = {}
        self._partings: list[Parting] = []
        self._reading = asyncio.Lock()
        self._batch: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> bool:
        return self.session is not None and self.session.status == "streaming"

    @property
    def may_steer_runs(self) -> bool:
        return self.agent is None or self.agent.can_write

    @property
    def links(self) -> Links:
        return self.log.scene.links

    async def run(self) -> None:
        while True:
            try:
                await self.load()
                async with asyncio.TaskGroup() as group:
                    group.create_task(self._follow_session())
                    group.create_task(self._follow_account())
            except* SeedAgentsError as failures:
                self.problem = failures.exceptions[0]  # pyright: ignore[reportAttributeAccessIssue]
            if isinstance(self.problem, Refusal) and self.problem.status >= 500:
                self.problem = Unreachable(self.problem.message)
            self.changes.announce()
            if not isinstance(self.problem, Unreachable):
                return
            await asyncio.sleep(RETRY_SECONDS)

    async def load(self) -> None:
        """Reads the last page, unless that is done."""
        async with self._reading:
            if self.session is None:
                session = await self._read_page(PAGE_SIZE)
                if session.family_id:
                    await self._read_partings()
                self._set_session(session)
                self.problem = None
                self.changes.announce()

    async def load_earlier(self, count: int = 0) -> None:
        async with self._reading:
            if self.has_earlier:
                await self._read_page(count or PAGE_SIZE, self.log.events[0].seq)
                self.changes.announce()

    async def catch_up(self) -> GetSessionReply:
        """Asks for the events that the socket may not have brought yet."""
        reply = await self.client.send(GetSession(session_id=self.session_id, after_seq=self.log.last_seq))
        self.assigned_model = reply.assigned_model
        for event in reply.events:
            await self._append(event)
        return reply

    async def stop(self) -> None:
        """A session that was stuck may be reset with nothing said of it on the socket."""
        before = self.session
        await self.client.send(StopSession(session_id=self.session_id))
        session = (await self.catch_up()).session
        if self.session is before:
            self._set_session(session)
            self.changes.announce()

    def set_settings(self, saved: SessionInfo) -> None:
        """Takes only these from a reply, whose status may be older than the socket's."""
        settings = {"model_override": saved.model_override, "thoroughness": saved.thoroughness}
        self.session = self.session and self.session.model_copy(update=settings)
        self.changes.announce()

    @contextmanager
    def expecting(self, message_id: str, text: str, after_seq: int) -> Iterator[None]:
        """Lets a message be known by its text, for servers that do not echo its id."""
        if message_id not in self.log.message_ids:
            self._expected[message_id] = text
            for event in self.log.after(after_seq):
                self._recognise(event)
        try:
            yield
        finally:
            self._expected.pop(message_id, None)

    async def _read_page(self, limit: int, before_seq: int | None = None) -> SessionInfo:
        # A protocol 1 server answers with everything, and so never has more.
        action = GetSession(session_id=self.session_id, before_seq=before_seq, limit=limit)
        page = await self.client.send(action)
        self.log.scene.links = Links(self.client.address.url, page.session.agent_id, self.session_id)
        self.log.scene.session = self.log.scene.session or page.session
        self.log.scene.trigger = page.trigger_context or page.session.started_by_trigger
        self.log.prepend(await asyncio.gather(*map(self._ready_to_show, page.events)))
        partings.place(self.log, self._partings)
        self.assigned_model = page.assigned_model
        self.has_earlier = bool(page.has_more_before and page.events)
        return page.session

    async def _read_partings(self) -> None:
        # The chat can be read without them.
        with suppress(SeedAgentsError):
            reply = await self.client.send(ListSessionPartings(session_id=self.session_id))
            self._partings = reply.partings
            partings.place(self.log, self._partings)
            self.changes.announce()

    def _changes_family(self, hint: Hint, session: SessionInfo) -> bool:
        if hint.reason == "session-deleted":
            return any(hint.session_id in each.session_ids for each in self._partings)
        # News of a chat's first fork may come before the news that it has a family.
        family_id = hint.reason == "session-created" and hint.session and hint.session.family_id
        return family_id == (session.family_id or session.id)

    async def _follow_session(self) -> None:
        self.live.end_step()  # A new subscription is sent the reply from its start.
        async with aclosing(self.client.watch(f"sessions/{self.session_id}", self.log.last_seq)) as frames:
            async for frame in frames:
                match frame:
                    case PartialAppended(patch=patch):
                        if (doing := patch.activity) and doing.tool_call_id and doing.output_tail:
                            self.log.show_output(doing.tool_call_id, doing.output_tail)
                        if not self.live.read(frame, self.log.last_seq):
                            self._announce_in_batch()
                            continue
                    case EventAppended(event=event):
                        await self._append(event)
                    case SessionChanged(value=session):
                        self._set_session(session)
                    case Disconnected(message=message):
                        self.problem = Unreachable(message)
                    case Subscribed():
                        self.problem = None
                self.changes.announce()

    async def _follow_account(self) -> None:
        # Unknown counts as capable, and a setting is read back when it is saved.
        with suppress(SeedAgentsError):
            if self.protocol is None:
                health = await self.client.health()
                self.protocol, self.extensions = health.protocol, health.extensions
        await self._read_agent()
        async with aclosing(self.client.watch(self._hint_key())) as frames:
            async for frame in frames:
                if isinstance(frame, Subscribed) and self.session and self.session.family_id:
                    await self._read_partings()
                if not (isinstance(frame, AccountChanged) and self.session):
                    continue
                hint = frame.value
                about_agent = hint.agent_id == self.session.agent_id
                if (hint.reason == "session-deleted" and hint.session_id == self.session_id) or (
                    hint.reason == "agent-deleted" and about_agent
                ):
                    raise Refusal("This chat was deleted.", 404)
                if hint.reason in ("agent-updated", *ACCESS_HINTS) and about_agent:
                    await self._read_agent()
                if self._changes_family(hint, self.session):
                    await self._read_partings()
                if hint.reason == ROSTER_CHANGED:
                    await self.catch_up()
                    self.changes.announce()

    def _hint_key(self) -> str:
        """A visitor's account hears nothing of the agent. For a member, its key would bring every chat."""
        if self.agent and self.agent.public_read and self.agent.access_role in ("reader", "chatter"):
            return f"agents/{self.agent.id}"
        return f"account/{self.client.account_id}"

    async def _read_agent(self) -> None:
        if self.session:
            self.agent = (await self.client.send(GetAgent(agent_id=self.session.agent_id))).agent
            self.changes.announce()

    def _set_session(self, session: SessionInfo) -> None:
        self.session = session
        self.log.hold(bool(session.waiting_on_person and session.waiting_on_person.reason == "approval"))
        if self.busy:
            return
        self._settle_if_idle()
        if (reply := self.live.reply) is None:
            self.live.end_step()
            return

        def drop_unstored_reply() -> None:
            if self.live.reply is reply:
                self.live.end_step()
                self.changes.announce()

        # After a reconnection the status comes first, and the stored reply a moment later.
        asyncio.get_running_loop().call_later(_LAST_EVENTS_SECONDS, drop_unstored_reply)

    async def _append(self, event: SessionEvent) -> None:
        event = await self._ready_to_show(event)
        if event.seq <= self.log.last_seq:
            return
        if is_reply(event):
            if self.live.reply:
                self.log.amend(event.seq, key=self.live.reply.key)
            self.live.end_step("finalizing")
        elif isinstance(event.event, ErrorEvent):
            self.live.end_step("finalizing")
        elif event.actor == "agent" and isinstance(event.event, ToolCall | ToolResult):
            self.live.end_step("tool")
        self.log.append(event)
        self._settle_if_idle()
        self._recognise(event)
        self.changes.announce()

    def _settle_if_idle(self) -> None:
        if self.session and not (self.busy or self.session.waiting_on_person):
            self.log.settle(self.log.last_seq)

    def _recognise(self, event: SessionEvent) -> None:
        message = event.event
        if not (self._expected and isinstance(message, Message) and is_from_person(event)):
            return
        row = self.log.rows[str(event.seq)]
        if row.message_id:
            self._expected.pop(row.message_id, None)
        elif not message.meta or message.meta.account_id in (None, self.client.account_id):
            same = (each for each, text in self._expected.items() if text.strip() == row.text.strip())
            if message_id := next(same, None):
                del self._expected[message_id]
                self.log.amend(event.seq, message_id=message_id)

    async def _ready_to_show(self, event: SessionEvent) -> SessionEvent:
        """Messages show in full. Of a tool's input and output, the start is enough."""
        if isinstance(event.event, Message | ErrorEvent):
            with suppress(Refusal):
                return await whole_event(self.client, event)
        return event

    def _announce_in_batch(self) -> None:
        def announce() -> None:
            self._batch = None
            self.growth.announce()

        self._batch = self._batch or asyncio.get_running_loop().call_later(BATCH_SECONDS, announce)


_feeds = Hub[SessionFeed]()


def join_session(client: AgentsClient, session_id: str) -> AbstractContextManager[SessionFeed]:
    """Each sign-in has a client of its own, so no feed is shared between two."""
    return _feeds.join((client, session_id), lambda: SessionFeed(client, session_id))


@asynccontextmanager
async def session_on_page(state: rx.State) -> AsyncGenerator[SessionFeed]:
    """The one in the page's address, for as long as the browser stays signed in."""
    server, session_id = route_server(state), route_id(state)
    async with while_signed_in(await current_sign_in(state)):
        with join_session(await connect(state, server), session_id) as feed:
            yield feed
