"""A question and its streamed answer, for programs that want text and not frames."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING
from uuid import uuid4

from seed_agents.client.watcher import Disconnected
from seed_agents.protocol.actions import EventReply, GetSession, GetSessionEvent, MessageSession, TextPart
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent
from seed_agents.protocol.frames import EventAppended, Frame, PartialAppended, Patch, SessionChanged

if TYPE_CHECKING:
    from seed_agents.client.client import AgentsClient


class Answer:
    """Turns frames into text. Each reply is written once, whether it came in pieces, whole, or both."""

    def __init__(self) -> None:
        self.started = self.finished = False
        self.error = ""
        self._streamed = self._separator = ""
        self._pieces_were_lost = False

    def read(self, frame: Frame) -> str:
        match frame:
            case Disconnected():
                self._pieces_were_lost = True
            case SessionChanged(value=session):
                self.finished = self.started and session.status != "streaming"
                self.started |= session.status == "streaming"
            case PartialAppended(patch=Patch(text_delta=str(piece))) if not self._pieces_were_lost:
                return self._write(piece)
            case EventAppended(event=SessionEvent(event=Message(role="assistant", content=content))):
                return self._complete(content)
            case EventAppended(event=SessionEvent(command="done", event=Message(content=content))):
                # Most commands are answered at once, with no turn.
                self.finished = not self.started
                return self._complete(content)
            case EventAppended(event=SessionEvent(command="failed", event=Message(content=content))):
                self.finished, self.error = not self.started, content
            case EventAppended(event=SessionEvent(event=ErrorEvent(message=message))):
                self.error = message
        return ""

    def _write(self, text: str) -> str:
        self._streamed += text
        if text:
            text, self._separator = self._separator + text, ""
        return text

    def _complete(self, content: str) -> str:
        # A server that restarted asks the model again, and may get other words.
        continues = content.startswith(self._streamed) or content.strip() == self._streamed.strip()
        rest = self._write(content[len(self._streamed) :] if continues else f"\n\n{content}")
        if self._streamed:
            self._streamed, self._separator = "", "\n\n"
        self._pieces_were_lost = False
        return rest


async def uncut(frame: Frame, send: Callable[[GetSessionEvent], Awaitable[EventReply]]) -> Frame:
    """For `Answer`. A server cuts a large event short, and that must not pass for the whole reply."""
    match frame:
        case EventAppended(event=SessionEvent(truncated=True, event=Message()) as cut) if cut.actor != "user":
            whole = await send(GetSessionEvent(session_id=cut.session_id, seq=cut.seq))
            return EventAppended(key=frame.key, event=whole.event)
    return frame


async def ask(client: "AgentsClient", session_id: str, text: str) -> AsyncGenerator[str]:
    message = MessageSession(
        session_id=session_id, content=[TextPart(text=text)], client_message_id=str(uuid4())
    )
    answer, seen = Answer(), await wait_until_idle(client, session_id)
    async with aclosing(client.watch(f"sessions/{session_id}", seen)) as frames:
        await anext(frames)
        sending = asyncio.create_task(client.send(message))
        arriving = asyncio.ensure_future(anext(frames))
        try:
            while not answer.finished:
                await asyncio.wait(
                    [arriving] if sending.done() else [arriving, sending], return_when="FIRST_COMPLETED"
                )
                failure = sending.exception() if sending.done() else None
                # Once the turn has begun, losing the request that started it does it no harm.
                if failure and not answer.started:
                    raise failure
                if arriving.done():
                    frame = arriving.result()
                    seen = frame.event.seq if isinstance(frame, EventAppended) else seen
                    if piece := answer.read(await uncut(frame, client.send)):
                        yield piece
                    arriving = asyncio.ensure_future(anext(frames))
        finally:
            arriving.cancel()
            sending.cancel()
            await asyncio.gather(arriving, sending, return_exceptions=True)
    # A server may say that the session is idle before it sends the last events.
    for event in (await client.send(GetSession(session_id=session_id, after_seq=seen))).events:
        if piece := answer.read(await uncut(EventAppended(key="", event=event), client.send)):
            yield piece
    if answer.error:
        raise Refusal(answer.error, 502)


async def wait_until_idle(client: "AgentsClient", session_id: str) -> int:
    """Returns the last event's `seq`. Frames name no turn, so another's reply would pass for ours."""
    while True:
        tail = await client.send(GetSession(session_id=session_id, limit=1))
        last = tail.events[-1].seq if tail.events else 0
        if tail.session.status != "streaming":
            return last
        async with aclosing(client.watch(f"sessions/{session_id}", last)) as frames:
            async for frame in frames:
                if isinstance(frame, SessionChanged) and frame.value.status != "streaming":
                    break
