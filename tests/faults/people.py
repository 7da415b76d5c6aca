"""People who chat, delegate, run scripts and upload, and who send again whatever was not answered."""

import asyncio
import re
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from seed_agents.client import AgentsClient
from seed_agents.client.upload import upload
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal, Unreachable
from seed_agents.protocol.frames import EventAppended
from seed_agents.protocol.keys import KeyPair
from tests.support.agents_server import definition, message, provider_for, refusal
from tests.support.delegation import calling, delegate
from tests.support.model_server import Reply, ToolCall
from tests.support.scripts import script

KINDS = ("chat", "delegation", "script", "upload")
SCRIPT = """
const first = await ctx.delegate({brief: '<child-0>'})
await ctx.sleep(200)
await ctx.call('read', {address: '~/memory/'})
return [first, await ctx.delegate({brief: '<child-1>'})]
"""
CALLS = {
    "delegation": [
        ToolCall("read", {"address": "~/memory/"}),
        *(delegate(f"<child-{number}>") for number in range(2)),
    ],
    "script": [ToolCall("delegate", {"script": script(SCRIPT)})],
}


def answer(request):
    """From the history alone, so that a request that is made again gets the same reply."""
    asked = [str(each["content"]) for each in request.messages if each["role"] == "user"]
    tag, kind = re.findall(r"<((\w+)-\d)>", " ".join(asked))[-1]
    if kind in CALLS and not any(each["role"] == "tool" for each in request.messages):
        return calling(*CALLS[kind], chunk=100, rate=20)
    return Reply(f"The answer to {tag}.", chunk=4, rate=10)


@dataclass
class Visit:
    """What one person was told had been stored, and what they saw."""

    kind: str
    key: KeyPair = field(default_factory=KeyPair.generate, repr=False)
    agent_id: str = ""
    session_id: str = ""
    messages: list[str] = field(default_factory=list)
    file: bytes = field(default=b"", repr=False)
    attachment_id: str = ""
    watched: list = field(default_factory=list, repr=False)


class People:
    def __init__(self, workers, model, http):
        self._workers, self._model, self._http = workers, model, http
        self.visits, self.setbacks, self.leaving = [], [], False

    def answered(self):
        """A message is acknowledged when its turn has ended or parked."""
        return sum(len(visit.messages) for visit in self.visits)

    async def keep_coming(self, dice, first_kind):
        kind = first_kind
        while not self.leaving:
            self.visits.append(visit := Visit(kind))
            await self._pay(visit, dice)
            kind = dice.choice(KINDS)

    async def until_done(self, visit, dice, work):
        """As behind a load balancer, each try may reach another worker."""
        while True:
            try:
                return await work(self._client(visit, dice))
            except (Unreachable, Refusal) as problem:
                if isinstance(problem, Refusal) and problem.status != 503:
                    raise
                self.setbacks.append(str(problem))
            await asyncio.sleep(0.25)

    async def overflow_the_data_folder(self):
        """Sends a file that a full disk cannot take. Unlike an upload in chunks, it needs no new row."""
        visit = next(visit for visit in self.visits if visit.agent_id)
        write = a.WriteAgentMemoryFile(agent_id=visit.agent_id, path="more.bin", content=bytes(4 << 20))
        async with AgentsClient(self._workers[0].url, visit.key) as client:
            refused = await refusal(client, write)
            assert (refused.status, "full" in refused.message) == (503, True), refused
            gone = await refusal(client, a.ReadAgentMemoryFile(agent_id=visit.agent_id, path="more.bin"))
            assert gone.status == 404, "A part of the refused file was kept."

    def _client(self, visit, dice):
        return AgentsClient(dice.choice(self._workers).url, visit.key, http=self._http)

    async def _pay(self, visit, dice):
        async def send(action):
            return await self.until_done(visit, dice, lambda client: client.send(action))

        async def say(number, *more):
            # Random, so that the database cannot compress it and has to grow.
            text = f"<{visit.kind}-{number}> {dice.randbytes(2000).hex()}"
            action = message(visit.session_id, text, client_message_id=str(number))
            await send(action.model_copy(update={"content": [*action.content, *more]}))
            visit.messages.append(text)

        await send(provider_for(self._model))
        visit.agent_id = (await send(a.CreateAgent(definition=definition(), client_request_id="1"))).agent_id
        session = a.CreateSession(agent_id=visit.agent_id, title="Orchard", client_request_id="1")
        visit.session_id = (await send(session)).session_id
        async with _watched(self._client(visit, dice), visit) as answers:
            if visit.kind == "chat":
                await asyncio.gather(*map(say, range(3)))
            elif visit.kind == "upload":
                await self._upload(visit, dice)
                await say(0, a.AttachmentPart(id=visit.attachment_id))
            else:
                await say(0)
            await answers(len(visit.messages))

    async def _upload(self, visit, dice):
        async def put(target, client):
            async def content():
                yield visit.file

            return await upload(client, target, len(visit.file), content())

        visit.file = dice.randbytes(dice.randrange(10_000, 60_000))
        to_chat = a.AttachmentTarget(session_id=visit.session_id, name="file.bin")
        visit.attachment_id = (await self.until_done(visit, dice, partial(put, to_chat))).attachment.id
        to_memory = a.MemoryTarget(agent_id=visit.agent_id, path="file.bin")
        await self.until_done(visit, dice, partial(put, to_memory))


@asynccontextmanager
async def _watched(client, visit):
    """Yields a function that waits for so many turns to have been answered, or to have failed."""
    endings = asyncio.Semaphore(0)

    async def watch():
        async with client, aclosing(client.watch(f"sessions/{visit.session_id}")) as frames:
            async for frame in frames:
                if isinstance(frame, EventAppended):
                    visit.watched.append(frame.event)
                    event = frame.event.event
                    if event.type == "error" or (event.type == "message" and event.role == "assistant"):
                        endings.release()

    async def answers(count):
        for _ in range(count):
            await endings.acquire()

    async with asyncio.TaskGroup() as tasks:
        watching = tasks.create_task(watch())
        yield answers
        watching.cancel()
