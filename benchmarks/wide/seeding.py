"""An account that has been in use for a long time, written with the store's own functions."""

from dataclasses import astuple, dataclass
from pathlib import Path
from random import Random
from typing import Self
from uuid import uuid4

from mnemonic import Mnemonic
from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.costs import Cost
from seed_agents.protocol.spans import Span
from seed_agents.protocol.triggers import TriggerInput, TriggerSource
from seed_agents.server.definitions import draft
from seed_agents.server.store import agents, daily_costs, events, firings, personas, runs, sessions, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.triggers.editing import checked_columns
from tests.support.agents_server import PROVIDER, definition

_WORDS = [*Mnemonic("english").wordlist, "정원", "회의록", "café", "naïve", "Ωmega"]
_MINUTE = 60_000
_PROMPTS = 20
"""Parsing one is slow, so agents share them."""


@dataclass(frozen=True)
class Size:
    sessions: int = 1000
    """Of the main agent. A tenth are subagents', and as many more were started by its triggers."""
    agents: int = 50
    triggers: int = 10
    turns: int = 500
    """Of the long chat."""
    files: int = 1000
    journal: int = 500
    reply_bytes: int = 10_000
    paste_bytes: int = 6000
    file_bytes: int = 50_000_000

    def times(self, factor: float) -> Self:
        return type(self)(*(max(1, round(each * factor)) for each in astuple(self)))


@dataclass(frozen=True)
class Seeded:
    account: str
    agent_id: str
    """The main agent, which has the sessions, the triggers and the files."""
    other_agent_id: str
    session_id: str
    """The long chat, which is also the newest."""
    run_id: str
    trigger_id: str
    """The one that has fired most."""


class Prose(Random):
    def words(self, least: int, most: int) -> str:
        return " ".join(self.choices(_WORDS, k=self.randint(least, most)))

    def title(self) -> str:
        return self.words(2, 7).capitalize()

    def lines(self, size: int) -> str:
        """About that many bytes."""
        found = []
        while size > 0:
            found.append(f"- {self.words(2, 14)}")
            size -= len(found[-1].encode()) + 1
        return "\n".join(found)


def fill_store(tx: Transaction, account: str, model: str, size: Size, seed: int) -> Seeded:
    """It moves the transaction's clock, so that no two rows are of one age. They end in the past."""
    prose = Prose(seed)
    tx.now -= 2 * _MINUTE * (size.sessions + size.turns + size.agents)
    main, *others = _agents(tx, account, model, size.agents, prose)
    hooks = [_trigger(tx, main, prose) for _ in range(size.triggers)]
    parent = _chat(tx, main, prose)
    for number in range(size.sessions - 1):
        if number % 10 == 0:
            _subagent(tx, parent, prose)
        else:
            parent = _chat(tx, main, prose)
        if number % 10 == 1:
            _firing(tx, hooks[0] if prose.random() < 0.8 else prose.choice(hooks), parent, prose)
        # Nobody is listening, and so much news would fill the memory.
        tx.effects.clear()
        tx.news.clear()
    for agent in others:
        _chat(tx, agent, prose)
    run = _chat(tx, main, prose, size.turns)
    tx.effects.clear()
    return Seeded(account, main.id, others[0].id, run.session_id, run.id, hooks[0].id)


def fill_memory(root: Path, files: int, seed: int) -> None:
    """Half in one folder, and the rest in a tree."""
    prose, folders = Prose(seed), [root]
    for number in range(files):
        if number % 40 == 0:
            folders.append(prose.choice(folders[:20]) / prose.words(1, 1))
        folder = root / "inbox" if number % 2 else prose.choice(folders)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{prose.words(1, 3)} {number}.md").write_text(prose.words(5, 80))


def _agents(tx: Transaction, account: str, model: str, count: int, prose: Prose) -> list[Row]:
    """One in ten has a handle."""
    texts = (f"{prose.title()}.\n\n{prose.lines(prose.randint(200, 3000))}" for _ in range(_PROMPTS))
    drafts = (draft(a.CreateAgent(definition=definition(model, system_prompt=text))) for text in texts)
    prompts = [
        (each.markdown, each.definition.model_copy(update={"system_prompt": each.blocks}).to_wire())
        for each, _ in zip(drafts, range(count), strict=False)
    ]
    found = []
    for number in range(count):
        tx.now += _MINUTE
        prompt, fields = prose.choice(prompts)
        encoded = cbor.encode(fields | {"name": prose.words(1, 3).title(), "tools": ["execute"]})
        choice = {"provider": PROVIDER, "model": model}
        found.append(agents.create(tx, account, definition=encoded, prompt=prompt, model_choice=choice))
        if number % 10 == 9:
            personas.put(tx, found[-1], handle=f"named-{number}")
    return found


def _chat(tx: Transaction, agent: Row, prose: Prose, turns: int = 1) -> Row:
    """Its last run."""
    tx.now += _MINUTE
    session = sessions.create(tx, agent, prose.title(), description=prose.words(6, 20))
    return [_turn(tx, session, 2 * turn + 1, prose) for turn in range(turns)][-1]


def _turn(tx: Transaction, session: Row, turn: int, prose: Prose, **values: object) -> Row:
    tx.now += _MINUTE
    for role, text in (("user", prose.words(3, 30)), ("assistant", prose.lines(prose.randint(50, 600)))):
        events.append(tx, session.id, turn, {"type": "message", "role": role, "content": text})
    request = Span(kind="model", name="scripted", started_at=tx.now, cost=Cost(nano_usd=2_000_000))
    daily_costs.add(tx, session.agent_id, PROVIDER, request)
    ended = {"status": "succeeded", "segment": 1, "finished_at": tx.now, "output": {"text": prose.title()}}
    return runs.create(tx, session, turn=turn, title=prose.title(), **ended, **values)


def _subagent(tx: Transaction, parent: Row, prose: Prose) -> None:
    above, run_id = sessions.get(tx, parent.session_id), str(uuid4())
    session = sessions.create_beside(tx, above, prose.title(), parent_session_id=above.id, run_id=run_id)
    place = {"parent_run_id": parent.id, "root_run_id": parent.id, "depth": 1, "origin": "agent"}
    _turn(tx, session, 1, prose, id=run_id, **place)
    sessions.count_child(tx, above.id, 1)


def _trigger(tx: Transaction, agent: Row, prose: Prose) -> Row:
    source = TriggerSource(type="run-completed", title_match=uuid4().hex)
    given = TriggerInput(name=prose.title(), source=source, prompt=prose.words(5, 60), enabled=True)
    columns = checked_columns(given)
    return triggers.create(tx, agent, id=str(uuid4()), continuation={"kind": "newThread"}, **columns)


def _firing(tx: Transaction, trigger: Row, run: Row, prose: Prose) -> None:
    what = {"activity_key": str(uuid4()), "activity_summary": prose.title(), "activity": {}}
    started = {"status": "created", "session_id": run.session_id, "run_id": run.id}
    firings.create(tx, id=str(uuid4()), trigger_id=trigger.id, **what, **started)
