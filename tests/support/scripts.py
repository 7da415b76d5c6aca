"""Writing scripts, and running them with or without a server."""

from contextlib import suppress

import psutil

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import JournalAppended
from seed_agents.server.scripts.process import started
from tests.support.agents_server import watching
from tests.support.delegation import calling, ended, results_in, run_where, start, tree_of
from tests.support.model_server import ToolCall


def script(body):
    """`body` starts on line 2."""
    return f"export default async function (input, ctx) {{\n{body}\n}}"


async def first_answer(body, script_input=None):
    """What the script does before it has to wait."""
    async with started() as process:
        return await process.begin(script(body), input=script_input, runId="run-1")


class ScriptRun:
    """A script that the scripted model delegates, seen as a client sees it."""

    def __init__(self, client, session_id):
        self.client = client
        self.session_id = session_id

    async def start(self, model, body, **fields):
        model.script(calling(ToolCall("delegate", {"script": script(body), **fields})))
        self.root_id = await start(self.client, self.session_id, "Run it.")
        self.id = (await self.reaches(lambda run: run.kind == "workflow")).id
        return self

    def watch(self):
        return watching(self.client, f"runs/{self.root_id}")

    async def reaches(self, wanted):
        return await run_where(self.client, self.root_id, wanted)

    async def parked(self, **wait):
        def matches(run):
            return run.kind == "workflow" and run.wait and wait.items() <= dict(run.wait).items()

        return await self.reaches(matches)

    async def journals(self, **fields):
        """The first entry that has these fields, now or later."""
        async with self.watch() as watch:
            frame = await watch.until(
                lambda frame: isinstance(frame, JournalAppended) and fields.items() <= frame.entry.items()
            )
        return frame.entry

    async def journal(self):
        return [row.entry for row in (await self.client.send(a.GetRunJournal(run_id=self.id))).entries]

    async def info(self):
        return (await self.client.send(a.GetRun(run_id=self.id))).run

    async def tree(self):
        return await tree_of(self.client, self.root_id)

    async def signal(self, name, payload=None):
        return (await self.client.send(a.SignalRun(run_id=self.id, signal=name, payload=payload))).delivered

    async def ending(self):
        """What the delegating model is told, once its turn is over."""
        await ended(self.client, self.root_id)
        return (await results_in(self.client, self.session_id))[-1].output

    async def output(self):
        ending = await self.ending()
        assert ending["status"] == "succeeded", ending
        return ending.get("output")


def by_brief(**answers):
    """A model that answers a child by the word in its brief, and anything else with its last line."""

    def answer(request):
        said = str(request.messages[-1]["content"])
        return next((step for word, step in answers.items() if word in said), f"Did {said[-40:]}")

    return answer


def script_processes(server):
    """The server's live QuickJS processes."""
    found = []
    for process in psutil.Process(server.command.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "python" in process.name() and any("guest" in word for word in process.cmdline()):
                found.append(process)
    return found
