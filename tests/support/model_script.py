"""What a scripted model can be told to do, whatever wire format it speaks."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

PATIENCE = 60


class Gate:
    """Holds a reply once `after` has been sent: a count of the answer's characters, or text from it."""

    def __init__(self, after: int | str = 0):
        self.after = after
        self.reached = threading.Event()
        self.released: Future[None] = Future()

    def position_in(self, text):
        return self.after if isinstance(self.after, int) else text.index(self.after) + len(self.after)

    def wait(self):
        assert self.reached.wait(PATIENCE), "The reply never reached its gate."

    async def wait_async(self):
        await asyncio.to_thread(self.wait)

    def release(self):
        if not self.released.done():
            self.released.set_result(None)


@dataclass
class ToolCall:
    name: str
    arguments: dict | str = field(default_factory=dict)
    """A string is sent as it is, so it can be malformed."""
    id: str | None = None
    """Made up if None; left out if empty."""
    signature: str | None = None


@dataclass
class Reply:
    """One streamed reply: reasoning, then text, then tool calls."""

    text: str = ""
    calls: Sequence[ToolCall] = ()
    reasoning: str = ""
    reasoning_form: Literal["reasoning_content", "reasoning", "reasoning_details", "tags"] = (
        "reasoning_content"
    )
    chunk: int = 8
    """Characters in each chunk."""
    rate: float | None = None
    """Chunks a second; None is as fast as possible."""
    gate: Gate | Sequence[Gate] = ()
    ending: Literal["finish", "length", "filter", "cut", "silence", "error"] = "finish"
    """`cut` drops the connection, `silence` ends the body with no finish reason, `error` is in-stream."""
    indexes: Literal["counted", "missing", "zero"] = "counted"
    """How chat completions number their tool calls. Those that do not count also finish with `stop`."""
    input_tokens: int = 12
    """Not counting `cached_tokens`."""
    cached_tokens: int = 0
    output_tokens: int = 7

    def pieces(self, text):
        return [text[start : start + self.chunk] for start in range(0, len(text), self.chunk)]

    def answer_pieces(self):
        """The answer's chunks, with each gate in its place among them."""
        start = 0
        for gate in [self.gate] if isinstance(self.gate, Gate) else self.gate:
            end = gate.position_in(self.text)
            yield from self.pieces(self.text[start:end])
            yield gate
            start = end
        yield from self.pieces(self.text[start:])


@dataclass
class HttpError:
    """An error in the wire format's own shape."""

    status: int
    message: str = "The scripted model failed."
    headers: dict[str, str] = field(default_factory=dict)
    code: str | None = None


@dataclass
class RawResponse:
    """Any other whole response: a string goes out as it is, anything else as JSON."""

    body: Any
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    """Without the model's own prefix, as in `/v1/models`."""
    query: dict[str, str]
    headers: dict[str, str]
    """With names in lower case."""
    body: dict
    connection: int
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set if the caller hangs up before the reply has ended."""

    @property
    def messages(self):
        return self.body["messages"]


Answer = Reply | HttpError | RawResponse
Step = Answer | str | Callable[[Request], "Step"]
