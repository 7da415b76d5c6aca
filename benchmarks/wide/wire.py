"""Signed actions from the Python client. The server's share of each is what any client would cost it."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from typing import Any

from benchmarks.wide.world import Cost, Row, World
from seed_agents.client.export import export_session
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.frames import RunChanged
from seed_agents.protocol.records import SessionCursor
from seed_agents.server.store.database import STORE
from tests.support.agents_server import create_session, message, watching
from tests.support.model_server import Reply
from tests.support.running_code import execute
from tests.support.scripts import ScriptRun
from tests.support.tool_calls import by_hand, read, write

_PAGE = partial(a.ListSessions, limit=30, include_children=False, without_prompts=True)
_SCRIPT = """\
await ctx.call('write', {{address: '~/memory/rows.md', content: 'Beans.'}})
for (let number = 0; number < ({entries} - 20) / 4; number++) {{
  await ctx.log('info', `Sowing row ${{number}}`)
  await ctx.call('read', {{address: '~/memory/rows.md'}})
  await ctx.log('info', `Sowed row ${{number}}`)
}}
for (;;) await ctx.waitForEvent({{signal: 'go'}}, {{label: 'Sow more?'}})"""


def new_chat(world: World) -> str:
    return world.account.run(partial(create_session, title="New"), world.account.client, world.ids.agent_id)


@cache
def long_script(world: World) -> tuple[ScriptRun, Cost]:
    """It has all but filled its journal, and is parked."""
    run = ScriptRun(world.account.client, new_chat(world))
    with world.measuring("server") as cost:
        world.account.run(run.start, world.model, _SCRIPT.format(entries=world.size.journal))
        world.account.run(_until_parked, run, 0)
    return run, cost


async def _until_parked(run: ScriptRun, after: int) -> None:
    """From the account, as watching the run would have its journal sent."""
    async with watching(run.client, f"account/{run.client.account_id}") as watch:
        while (info := await run.info()).status != "waiting" or info.updated_at <= after:
            await watch.until(lambda frame: isinstance(frame, RunChanged) and frame.value.status == "waiting")


def _replay(world: World) -> Cost:
    """A parked script has no process, so waking it is what a restart does to a running one."""
    run, _ = long_script(world)
    parked_at = world.account.run(run.info).updated_at
    with world.measuring("server") as cost:
        world.account.run(run.signal, "go")
        world.account.run(_until_parked, run, parked_at)
    return cost


def _sending(group: str, label: str, action_for: Callable[[World], a.Action[Any]]) -> Row:
    def measure(world: World) -> Cost:
        action = action_for(world)
        reply = world.send(action)
        assert not getattr(reply, "error", None), reply
        size = len(cbor.encode(reply.to_wire()))
        return world.repeating(lambda: world.send(action) and size)

    return Row(group, label, "client", measure)


def _tool(label: str, tool_call: Any) -> Row:
    return _sending("memory", label, lambda world: by_hand(new_chat(world), tool_call))


def _last_page(world: World) -> a.ListSessions:
    page = world.send(a.ListSessions(limit=1, include_children=False))
    age = 2 * 60_000 * world.size.sessions * 9 // 10
    cursor = SessionCursor(updated_before=page.sessions[0].updated_at - age, id_before="")
    return _PAGE(cursor=cursor)


def _empty_project(world: World) -> Cost:
    project = world.send(a.CreateProject(name="Orchard")).project.id
    cost = world.repeating(lambda: world.send(_PAGE(project_id=project)) and None)
    world.send(a.DeleteProject(project_id=project))
    return cost


def _turn(world: World, session_id: Callable[[], str]) -> Cost:
    cost = world.repeating(lambda: world.send(message(session_id(), world.prose.title())) and None)
    cost.sent_kb = len(str(world.model.turns[-1].body)) / 1000
    world.model.requests.clear()
    world.model.turns.clear()
    return cost


def _with_default_model(world: World) -> Cost:
    world.send(a.AssignModel(model=f"Scripted:{world.model.name}"))
    action = a.GetSession(session_id=world.ids.session_id, limit=1)
    cost = world.repeating(lambda: world.send(action) and None)
    world.send(a.AssignModel())
    return cost


def _asking(world: World, text: str, reply: str) -> Cost:
    async def ask(session_id: str) -> str:
        return "".join([piece async for piece in world.account.client.ask(session_id, text)])

    def step() -> int:
        world.model.script(Reply(reply, chunk=40))
        assert world.account.run(ask, new_chat(world)) == reply
        return len(reply.encode()) + len(text.encode())

    return world.repeating(step)


def _forking(world: World) -> Cost:
    last = world.send(a.GetSession(session_id=world.ids.session_id, limit=1)).events[0]
    with world.measuring("server") as cost:
        fork_id = world.send(a.ForkSession(session_id=last.session_id, seq=last.seq)).session_id
    world.send(a.DeleteSession(session_id=fork_id))
    cost.note = f"{last.seq:,} events"
    return cost


def _exporting(world: World) -> Cost:
    async def size() -> int:
        export = await export_session(world.account.client, world.ids.session_id, "markdown")
        return sum([len(piece.encode()) async for piece in export.pieces])

    return world.repeating(lambda: world.account.run(size))


@cache
def _deleting(world: World) -> tuple[Cost, Cost]:
    """Until the reply, and from then until its last row has gone, while other writes are timed."""
    other = world.send(a.CreateSession(agent_id=world.ids.other_agent_id)).session_id
    with world.measuring("server") as answering:
        world.send(a.DeleteAgent(agent_id=world.ids.agent_id))
    waits = [0.0]
    with closing(sqlite3.connect(world.folder / STORE.file)) as store, world.measuring("server") as erasing:
        while store.execute("SELECT id FROM agent WHERE id = ?", [world.ids.agent_id]).fetchall():
            began = time.monotonic()
            world.send(a.UpdateSession(session_id=other, title=world.prose.title()))
            waits.append(time.monotonic() - began)
            time.sleep(0.02)
    erasing.note = f"another write waits {1000 * max(waits):.0f} ms at most"
    return answering, erasing


ROWS = [
    _sending("sessions", "First page", lambda _: _PAGE()),
    _sending("sessions", "A page near the end", _last_page),
    Row("sessions", "A new project's page", "client", _empty_project),
    _sending("sessions", "Their agent, with its count", lambda w: a.GetAgent(agent_id=w.ids.agent_id)),
    _sending("sessions", "Search by a model", lambda w: by_hand(new_chat(w), read("thread:", query="zzz"))),
    _sending(
        "sessions", "A long chat's last runs", lambda w: a.ListRuns(session_id=w.ids.session_id, limit=5)
    ),
    _sending("sessions", "Their agent's cost", lambda w: a.GetAgentCost(agent_id=w.ids.agent_id, days=365)),
    Row("sessions", "Export a long chat", "client", _exporting),
    Row("sessions", "Fork it at its end", "client", _forking),
    _sending("agents", "List", lambda _: a.ListAgents()),
    _sending("agents", "List, without prompts", lambda _: a.ListAgents(without_prompts=True)),
    _sending("agents", "Roster", lambda _: a.GetRoster()),
    _sending("agents", "`/agent list`", lambda _: a.RunCommand(text="/agent list")),
    Row("agents", "A turn, whose prompt lists them", "client", lambda w: _turn(w, partial(new_chat, w))),
    Row("agents", "Read a chat, with a default model set", "client", _with_default_model),
    _sending("subagents", "First page", lambda _: a.ListSubagents(limit=50)),
    _sending("triggers", "List", lambda w: a.ListAgentTriggers(agent_id=w.ids.agent_id)),
    _sending("triggers", "One, with its history", lambda w: a.GetAgentTrigger(trigger_id=w.ids.trigger_id)),
    _sending("memory", "List all", lambda w: a.ListAgentMemory(agent_id=w.ids.agent_id)),
    _sending("memory", "List the top, with totals", lambda w: a.ListAgentMemoryDir(agent_id=w.ids.agent_id)),
    _tool("`read` a folder with half of them", read("~/memory/inbox")),
    _tool("`write` a file", write("~/memory/inbox/new.md", "Beans.")),
    _tool("`execute` one line", execute("print(1)")),
    Row("journal", "Write it, an entry at a time", "client", lambda world: long_script(world)[1]),
    Row("journal", "Replay it", "client", _replay),
    _sending("journal", "Read it", lambda world: a.GetRunJournal(run_id=long_script(world)[0].id)),
    Row("text", "A long reply", "client", lambda w: _asking(w, "Go on.", w.prose.lines(w.size.reply_bytes))),
    Row("text", "A long paste", "client", lambda w: _asking(w, w.prose.lines(w.size.paste_bytes), "Noted.")),
]
LAST = [
    Row("sessions", "Delete their agent", "client", lambda world: _deleting(world)[0]),
    Row("sessions", "Erase them, after the reply", "client", lambda world: _deleting(world)[1]),
]
