"""A question and its streamed answer, for programs that want text and not frames."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING
from uuid import uuid4

from seed_agents.protocol.actions import GetSession, MessageSession, TextPart
from seed_agents.protocol.errors import Refusal, Unreachable
from seed_agents.protocol.events import ErrorEvent, Message, SessionEvent
from seed_agents.protocol.frames import EventAppended, Frame, PartialAppended, SessionChanged

if TYPE_CHECKING:
    from seed_agents.client.client import AgentsClient


class _Answer:
    """Turns frames into text. Each reply is written once, whether it came in pieces, whole, or both."""

    def __init__(self) -> None:
        self.started = self.finished = False
        self.error = ""
        self._partial_id = self._streamed = self._separator = ""

    def read(self, frame: Frame) -> str:
        match frame:
            case SessionChanged(value=session):
                self.finished = self.started and session.status != "streaming"
                self.started |= session.status == "streaming"
            case PartialAppended(patch=patch) if patch.text_delta:
                if frame.partial_id != self._partial_id:
                    self._end_reply()
                    self._partial_id = frame.partial_id
                return self._write(patch.text_delta)
            case EventAppended(event=SessionEvent(event=Message(role="assistant", content=content))):
                rest = self._write(content[len(self._streamed) :])
                self._end_reply()
                return rest
            case EventAppended(event=SessionEvent(event=ErrorEvent(message=message))):
                self.error = message
        return ""

    def _write(self, text: str) -> str:
        self._streamed += text
        if text:
            text, self._separator = self._separator + text, ""
        return text

    def _end_reply(self) -> None:
        if self._streamed:
            self._streamed, self._separator = "", "\n\n"


async def ask(client: "AgentsClient", session_id: str, text: str) -> AsyncGenerator[str]:
    tail = (await client.send(GetSession(session_id=session_id, limit=1))).events
    message = MessageSession(
        session_id=session_id, content=[TextPart(text=text)], client_message_id=str(uuid4())
    )
    answer = _Answer()
    async with aclosing(client.watch(f"sessions/{session_id}", tail[-1].seq if tail else 0)) as frames:
        await anext(frames)
        sending = asyncio.create_task(client.send(message))
        arriving = asyncio.ensure_future(anext(frames))
        try:
            while not answer.finished:
                await asyncio.wait(
                    [arriving] if sending.done() else [arriving, sending], return_when="FIRST_COMPLETED"
                )
                # Once the turn has begun, losing the request that started it does it no harm.
                if sending.done() and (failure := sending.exception()):  # noqa: SIM102
                    if not (answer.started and isinstance(failure, Unreachable)):
                        raise failure
                if arriving.done():
                    if piece := answer.read(arriving.result()):
                        yield piece
                    arriving = asyncio.ensure_future(anext(frames))
            await asyncio.wait([sending])
            if isinstance(failure := sending.exception(), Refusal):
                raise failure
            if answer.error:
                raise Refusal(answer.error, 502)
        finally:
            arriving.cancel()
            sending.cancel()
            await asyncio.gather(arriving, sending, return_exceptions=True)
