"""What is measured. Each function takes one server through a load, and checks what came back."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from statistics import median
from typing import Any

import aiohttp

from benchmarks import model
from benchmarks.histories import chat_history, new_agent, new_session, tool_history
from benchmarks.processes import ProcessTree
from seed_agents.client import AgentsClient
from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import seal
from seed_agents.protocol.frames import PartialAppended
from tests.support.agents_server import Watch, message, watching

READS, CONNECTIONS = 3000, 16
EVENTS, LONG_READS = 2000, 40
TURNS = 15
CHATS, TOKENS, TOKENS_PER_SECOND = 40, 500, 50

Figures = dict[str, float | None]


@dataclass
class Subject:
    """A server, with an account and an agent on it. Without `tree`, only times are known."""

    client: AgentsClient
    agent_id: str
    tree: ProcessTree | None
    _long_session: str | None = field(default=None, init=False)

    @classmethod
    async def warmed_up(cls, client: AgentsClient, model_url: str, pid: int | None) -> "Subject":
        """It has had a few turns, so that no row pays for loading code."""
        agent_id = await new_agent(client, model_url)
        await chat_history(client, agent_id, events=10)
        return cls(client, agent_id, ProcessTree(pid) if pid else None)

    async def long_session(self) -> str:
        self._long_session = self._long_session or await tool_history(self.client, self.agent_id, EVENTS)
        return self._long_session

    async def cpu_ms(self, work: Awaitable[object], *, per: float) -> float | None:
        before = self.tree.cpu_seconds() if self.tree else 0
        await work
        return self.tree and (self.tree.cpu_seconds() - before) * 1000 / per


@dataclass(frozen=True)
class Row:
    label: str
    unit: str
    target: float
    """The largest ratio to the reference that meets it."""
    measure: Callable[[Subject], Awaitable[Figures]]


async def signed_reads(subject: Subject) -> Figures:
    await new_session(subject.client, subject.agent_id)
    reads = [a.ListAgents(), a.GetAgent(agent_id=subject.agent_id), a.ListSessions(limit=50)]

    def load(count: int) -> Awaitable[None]:
        return _post_all(subject.client, list(islice(cycle(reads), count)), CONNECTIONS)

    # A just-in-time compiler needs this to reach its speed.
    await load(READS // 2)
    return {"read": await subject.cpu_ms(load(READS), per=READS)}


async def long_reads(subject: Subject) -> Figures:
    read = a.GetSession(session_id=await subject.long_session())
    events = (await subject.client.send(read)).events
    assert len(events) >= EVENTS, f"The session has {len(events)} events."
    return {"events": await subject.cpu_ms(_post_all(subject.client, [read] * LONG_READS, 1), per=LONG_READS)}


async def first_token(subject: Subject) -> Figures:
    sessions = [await new_session(subject.client, subject.agent_id) for _ in range(TURNS)]
    return {"first": median([await _ms_to_first_token(subject.client, each) for each in sessions])}


async def first_token_after_history(subject: Subject) -> Figures:
    session_id = await subject.long_session()
    return {
        "first-long": median([await _ms_to_first_token(subject.client, session_id) for _ in range(TURNS)])
    }


async def streams(subject: Subject) -> Figures:
    client = subject.client
    sessions = [await new_session(client, subject.agent_id) for _ in range(CHATS)]
    async with AsyncExitStack() as held:
        watches = [await held.enter_async_context(watching(client, f"sessions/{each}")) for each in sessions]
        began = time.perf_counter()
        chats = asyncio.gather(*map(partial(_chat, client), sessions, watches))
        cpu = await subject.cpu_ms(chats, per=CHATS * TOKENS / 1000)
        return {"tokens": cpu, "chats": time.perf_counter() - began}


async def memory(subject: Subject) -> Figures:
    return {"memory": subject.tree and subject.tree.resident_mb()}


ROWS = {
    "read": Row("CPU per signed read", "ms", 0.5, signed_reads),
    "events": Row(f"CPU to return {EVENTS:,} events", "ms", 0.25, long_reads),
    "first": Row("Send to first token, new session", "ms", 1, first_token),
    "first-long": Row(f"The same after {EVENTS:,} events", "ms", 0.5, first_token_after_history),
    "tokens": Row(f"CPU per 1,000 tokens, {CHATS} chats at {TOKENS_PER_SECOND} tokens/s", "ms", 0.5, streams),
    "chats": Row(f"Time for those {CHATS} ten-second chats", "s", 1.05, streams),
    "memory": Row("Resident memory after the rows above", "MB", 1, memory),
}


async def _post_all(client: AgentsClient, actions: list[a.Action[Any]], connections: int) -> None:
    """With a lighter client than ours, which would spend longer on each reply than the server does."""

    async def post_each(envelopes: Iterator[bytes]) -> None:
        for envelope in envelopes:
            async with http.post(client.address.message_url, data=envelope) as response:
                body = await response.read()
                assert response.status == 200, body

    waiting = iter([seal(action.to_wire(), client.signer) for action in actions])
    async with aiohttp.ClientSession(headers={"Content-Type": "application/cbor"}) as http:
        await asyncio.gather(*(post_each(waiting) for _ in range(connections)))


def _text_in(frame: object) -> str:
    return (frame.patch.text_delta or "") if isinstance(frame, PartialAppended) else ""


async def _ms_to_first_token(client: AgentsClient, session_id: str) -> float:
    # From the log's end, so that the subscription does not begin by sending the history.
    events = (await client.send(a.GetSession(session_id=session_id, limit=1))).events
    async with watching(client, f"sessions/{session_id}", events[-1].seq if events else 0) as watch:
        began = time.perf_counter()
        turn = asyncio.create_task(client.send(message(session_id, model.stream(3, 0))))
        await watch.until(_text_in)
        waited = time.perf_counter() - began
        await turn
    return waited * 1000


async def _chat(client: AgentsClient, session_id: str, watch: Watch) -> None:
    expected, heard = model.streamed_text(TOKENS).strip(), ""
    turn = asyncio.create_task(client.send(message(session_id, model.stream(TOKENS, TOKENS_PER_SECOND))))
    while len(heard) < len(expected):
        heard += _text_in(await watch.until(_text_in))
    await turn
    assert heard.strip() == expected, "The reply came changed."
