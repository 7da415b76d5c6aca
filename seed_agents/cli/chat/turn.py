"""One message and all the work that it sets off, shown as it happens."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from enum import IntEnum
from uuid import uuid4

from seed_agents.cli.chat.questions import Question, questions_of
from seed_agents.cli.chat.screen import Screen, unescaped
from seed_agents.client import AgentsClient, Disconnected, Refusal, SeedAgentsError, Unreachable
from seed_agents.client.conversation import Answer, uncut, wait_until_idle
from seed_agents.protocol import actions as a
from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent, ToolCall, ToolResult
from seed_agents.protocol.frames import EventAppended, Frame, RunChanged, Subscribed
from seed_agents.protocol.runs import FINAL_RUN_STATUSES, RunInfo
from seed_agents.protocol.spans import tool_behind
from seed_agents.protocol.tools import TOOLS

RECONNECT_SECONDS = 60
_RECENT_RUNS = 20
_SUBJECTS = ("description", "address", "title", "query", "brief", "code")
_MARKS = {"succeeded": "✓", "failed": "✗", "canceled": "■"}


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    WAITING = 3
    STOPPED = 130


class _NobodyToAsk(Exception):
    pass


class Turn:
    def __init__(self, client: AgentsClient, screen: Screen, session_id: str, *, can_ask: bool) -> None:
        self.session_id = session_id
        """It changes if the model moves the conversation."""
        self.has_sent = False
        """Whether there may be anything to stop."""
        self._client, self._screen, self._can_ask = client, screen, can_ask
        self._answer, self._seen = Answer(), 0
        self._sent: SessionEvent | None = None
        self._begun = asyncio.Event()
        self._connected = asyncio.Event()
        self._exit = Exit.DONE

    async def say(self, text: str) -> Exit:
        message_id = str(uuid4())
        part = a.TextPart(text=text, client_message_id=message_id)
        action = a.MessageSession(session_id=self.session_id, content=[part], client_message_id=message_id)
        async with self._showing(await wait_until_idle(self._client, self.session_id)):
            try:
                self.has_sent = True
                await self._client.send(action)
            except Unreachable:
                # Once the message is stored, losing the request that brought it does no harm.
                if self._sent is None:
                    raise
            except Refusal:
                await self._catch_up()
                if self._sent is None:
                    raise
            await self._catch_up()
            began = self._sent.created_at if self._sent else 0
            await self._see_through([run for run in await self._roots() if run.created_at >= began][-1:])
        return await self._follow_moves(began)

    async def rejoin(self, after_seq: int) -> Exit:
        """Follow whatever the session is still working on or waiting for."""
        if not (live := [run for run in await self._roots() if run.status not in FINAL_RUN_STATUSES]):
            return Exit.DONE
        self.has_sent = True
        self._begun.set()
        async with self._showing(after_seq):
            await self._see_through(live)
        return await self._follow_moves(live[-1].created_at)

    async def stop(self) -> None:
        await self._begun.wait()
        self._exit = Exit.STOPPED
        await self._client.send(a.StopSession(session_id=self.session_id))

    async def _follow_moves(self, since: int) -> Exit:
        while self._exit is Exit.DONE:
            session = (await self._client.send(a.GetSession(session_id=self.session_id, limit=1))).session
            if not (moved := session.continued_to) or moved.created_at < since:
                break
            self.session_id = moved.session_id
            self._screen.row("→", f"Continued in “{moved.title}”")
            async with self._showing(0):
                await self._see_through((await self._roots())[-1:])
        return self._exit

    @asynccontextmanager
    async def _showing(self, after_seq: int) -> AsyncIterator[None]:
        self._seen = after_seq
        self._connected.clear()
        try:
            async with asyncio.TaskGroup() as tasks:
                watching = tasks.create_task(self._watch())
                await self._connected.wait()
                yield
                await self._catch_up()
                watching.cancel()
        except ExceptionGroup as group:
            raise _first_of(group) from None
        finally:
            self._screen.end_answer()

    async def _watch(self) -> None:
        loop, reached = asyncio.get_running_loop(), self._seen
        async with aclosing(self._client.watch(f"sessions/{self.session_id}", self._seen)) as frames:
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as patience:
                    async for frame in frames:
                        if isinstance(frame, Subscribed):
                            patience.reschedule(None)
                            self._connected.set()
                        elif isinstance(frame, Disconnected) and patience.when() is None:
                            patience.reschedule(loop.time() + RECONNECT_SECONDS)
                            self._connected.clear()
                            self._screen.note("The connection was lost. Trying again…")
                        elif isinstance(frame, EventAppended):
                            reached, frame = frame.event.seq, await self._uncut(frame)
                        # Behind `_catch_up`, a piece belongs to a reply that has been shown whole.
                        if reached >= self._seen:
                            self._show(frame)
        raise Unreachable(f"{self._client.address.name} did not come back. The work resumes when it does.")

    async def _catch_up(self) -> None:
        """A server may say that the work is over before it has sent the last events."""
        reply = await self._read(a.GetSession(session_id=self.session_id, after_seq=self._seen))
        for event in reply.events:
            self._show(await self._uncut(EventAppended(key="", event=event)))

    async def _uncut(self, frame: Frame) -> Frame:
        return await uncut(frame, self._read)

    async def _roots(self) -> list[RunInfo]:
        """Newest first."""
        return (await self._read(a.ListRuns(session_id=self.session_id, limit=_RECENT_RUNS))).runs

    async def _read(self, action: a.Action[a.ReplyT]) -> a.ReplyT:
        while True:
            try:
                return await self._client.send(action)
            except Unreachable:
                # `_watch` decides when to give up.
                if not self._begun.is_set():
                    raise
                await asyncio.sleep(0.5)

    def _show(self, frame: Frame) -> None:
        if isinstance(frame, EventAppended):
            if frame.event.seq <= self._seen:
                return
            self._seen = frame.event.seq
            self._note(frame.event)
        self._screen.stream(self._answer.read(frame))

    def _note(self, record: SessionEvent) -> None:
        match record.event:
            case Message() if record.actor == "user" and self._sent is None:
                self._sent = record
                self._begun.set()
            case Message(content=text) if record.command == "failed":
                self._fail(unescaped(text))
            case ErrorEvent(message=text):
                self._fail(text)
            case ToolCall() as call:
                self._screen.row("●", _tool_line(call))
            case ToolResult(error=str(error)) if self._exit is not Exit.STOPPED:
                self._screen.row("  ✗", error, "error")

    def _fail(self, text: str) -> None:
        self._screen.note(text, "error")
        self._exit = self._exit or Exit.FAILED

    async def _see_through(self, roots: list[RunInfo]) -> None:
        """A session reads as idle while its run waits, so only the run can tell when it is over."""
        for root in reversed(roots):
            try:
                if root.status not in FINAL_RUN_STATUSES:
                    root = await self._follow_tree(root)
            except* _NobodyToAsk:
                self._exit = Exit.WAITING
            if root.status == "canceled":
                self._screen.note("Stopped.")
                self._exit = self._exit or Exit.FAILED

    async def _follow_tree(self, root: RunInfo) -> RunInfo:
        runs, asking, turn_to_ask = (
            {root.id: root},
            dict[tuple[str, str], asyncio.Task[None]](),
            asyncio.Lock(),
        )
        async with asyncio.TaskGroup() as tasks, aclosing(self._client.watch(f"runs/{root.id}")) as frames:
            while runs[root.id].status not in FINAL_RUN_STATUSES:
                if not isinstance(frame := await anext(frames), RunChanged):
                    continue
                self._note_child(runs.get(frame.value.id), frame.value)
                runs[frame.value.id] = frame.value
                live = (run for run in runs.values() if run.status == "waiting" or run.approvals)
                open_now = {each.key: each for run in live for each in questions_of(run)}
                # A question can be answered elsewhere, or time out.
                for key in asking.keys() - open_now.keys():
                    asking.pop(key).cancel()
                for key in open_now:
                    if key not in asking:
                        asking[key] = tasks.create_task(self._ask(open_now[key], turn_to_ask))
            for task in asking.values():
                task.cancel()
        return runs[root.id]

    def _note_child(self, before: RunInfo | None, run: RunInfo) -> None:
        if run.parent_run_id is None or (before and before.status in FINAL_RUN_STATUSES):
            return
        # A stage that has ended may have found fault. The pipeline's report says so.
        if run.origin == "pipeline" and run.status == "succeeded":
            return
        if mark := _MARKS.get(run.status):
            self._screen.row(f"  {mark}", f"{run.title}: {run.error.message}" if run.error else run.title)
        elif before is None and run.origin != "agent":
            # What a model delegates has its call's row already.
            self._screen.row("●", run.title)

    async def _ask(self, question: Question, turn_to_ask: asyncio.Lock) -> None:
        async with turn_to_ask:
            self._screen.note(question.text, "asking")
            if not self._can_ask:
                self._screen.note(
                    f"Answer on the site, or with: seed-agents chat --session {self.session_id}"
                )
                raise _NobodyToAsk
            from seed_agents.cli.chat.keyboard import answer

            while (typed := await answer(question.prompt)) is not None:
                if action := question.action_for(typed.strip()):
                    try:
                        await asyncio.shield(self._client.send(action))
                        return
                    except SeedAgentsError as error:
                        self._screen.note(str(error), "error")
            await asyncio.shield(self.stop())


def _tool_line(call: ToolCall) -> str:
    name, given = tool_behind(call.name, call.input)
    subject = next((text for text in map(given.get, _SUBJECTS) if isinstance(text, str) and text), "")
    return f"{TOOLS[name].label if name in TOOLS else name} {subject}"


def _first_of(error: BaseException) -> BaseException:
    return _first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
