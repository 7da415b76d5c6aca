"""Run records. The `runs` package decides how they change."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import CTE, Row, Select, bindparam, delete, func, insert, select, update

from seed_agents.protocol.runs import RunInfo
from seed_agents.protocol.teams import SUBAGENTS_CHANGED
from seed_agents.server.live.hub import Notice, change, hint, members_topic
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import wire_form
from seed_agents.server.store.tables import RUN_IS_KEPT, runs

EXECUTING = ("claimed", "running")
ACTIVE = ("queued", *EXECUTING)
"""The statuses that hold a place in a session's queue. A run that is `waiting` holds none."""
LIVE = (*ACTIVE, "waiting")

_KEPT = select(runs).where(RUN_IS_KEPT)
_GET = select(runs).filter_by(id=bindparam("id"))
_FIND = _GET.where(RUN_IS_KEPT)
_INSERT = insert(runs).returning(runs)
_UPDATE = update(runs).filter_by(id=bindparam("run_id")).returning(runs)
_EXECUTING = select(runs.c.id, runs.c.segment, runs.c.worker).where(runs.c.status.in_(EXECUTING))
_IN_SESSION = select(runs).filter_by(session_id=bindparam("session_id")).order_by(runs.c.turn)
_QUEUE = _IN_SESSION.where(runs.c.status.in_(ACTIVE))
_LIVE_IN_SESSION = _IN_SESSION.where(runs.c.status.in_(LIVE))
_IS_CHILD = runs.c.parent_run_id == bindparam("id")
_CHILDREN = _KEPT.where(_IS_CHILD)
_LIVE_CHILDREN = _CHILDREN.where(runs.c.status.in_(LIVE))
_COUNT_STARTED = select(func.count()).where(_IS_CHILD, runs.c.status.in_((*EXECUTING, "waiting")))
_UNSTARTED = (
    _CHILDREN.filter_by(status="queued", segment=0).order_by(runs.c.position).limit(bindparam("limit"))
)

info = wire_form(runs, RunInfo)


def find(tx: Transaction, run_id: str) -> Row | None:
    return tx.first(_FIND, id=run_id)


def get(tx: Transaction, run_id: str) -> Row:
    return tx.one(_GET, id=run_id)


def queue_of(tx: Transaction, session_id: str) -> Sequence[Row]:
    return tx.all(_QUEUE, session_id=session_id)


def live_in(tx: Transaction, session_id: str) -> Sequence[Row]:
    return tx.all(_LIVE_IN_SESSION, session_id=session_id)


def live_scripts(tx: Transaction, agent_id: str) -> Sequence[Row]:
    """Their ids and their roots', oldest first."""
    ids = select(runs.c.id, runs.c.root_run_id, runs.c.created_at).filter_by(
        agent_id=agent_id, kind="workflow"
    )
    # Asked for this order, SQLite would go through all the agent's runs to get it.
    return sorted(tx.all(ids.where(runs.c.status.in_(LIVE))), key=lambda run: run.created_at)


def executing(tx: Transaction) -> Sequence[Row]:
    """Their ids, segments and workers."""
    return tx.all(_EXECUTING)


def tree(tx: Transaction, limit: int | None = None, **equal: str) -> Sequence[Row]:
    oldest_first = (runs.c.created_at, runs.c.depth, runs.c.position)
    return tx.all(_KEPT.filter_by(**equal).order_by(*oldest_first).limit(limit))


def newest_roots(tx: Transaction, limit: int, **equal: str) -> Sequence[Row]:
    roots = _KEPT.filter_by(**equal, parent_run_id=None)
    return tx.all(roots.order_by(runs.c.created_at.desc(), runs.c.turn.desc()).limit(limit))


def children(tx: Transaction, run_id: str, **equal: str | None) -> Sequence[Row]:
    return tx.all(_CHILDREN.filter_by(**equal), id=run_id)


def live_children(tx: Transaction, run_id: str) -> Sequence[Row]:
    return tx.all(_LIVE_CHILDREN, id=run_id)


def live_child_ids(tx: Transaction, run_id: str) -> set[str]:
    return {child.id for child in tx.all(_LIVE_CHILDREN.with_only_columns(runs.c.id), id=run_id)}


def count_started_children(tx: Transaction, run_id: str) -> int:
    return tx.one(_COUNT_STARTED, id=run_id)[0]


def unstarted_children(tx: Transaction, run_id: str, limit: int) -> Sequence[Row]:
    return tx.all(_UNSTARTED, id=run_id, limit=limit)


def ancestors(tx: Transaction, run: Row) -> list[Row]:
    """Nearest first."""
    found = []
    while run.parent_run_id:
        found.append(run := get(tx, run.parent_run_id))
    return found


def live_from(tx: Transaction, **equal: str) -> Sequence[Row]:
    """The live runs among those whose columns match and all their descendants, parents first."""
    ids = _live_looking_down(equal["id"]) if equal.keys() == {"id"} else _live_looking_up(equal)
    return tx.all(select(runs).where(runs.c.id.in_(ids)).order_by(*runs.c["depth", "turn", "position"]))


def _live_looking_down(run_id: str) -> Select:
    found = with_descendants(run_id, "status")
    return select(found.c.id).where(found.c.status.in_(LIVE))


def _live_looking_up(equal: dict[str, str]) -> Select:
    """From the live runs, which are far fewer than all that a chat or an agent has had."""
    names = ("parent_run_id", *equal)
    live = select(runs.c.id.label("live_id"), *runs.c[names])
    line = live.where(runs.c.status.in_(LIVE)).cte(recursive=True, nesting=True)
    above = runs.alias()
    line = line.union(select(line.c.live_id, *above.c[names]).where(above.c.id == line.c.parent_run_id))
    return select(line.c.live_id).filter_by(**equal)


def busy_visitors(tx: Transaction, agent_id: str) -> list[str]:
    live = select(runs.c.visitor).filter_by(agent_id=agent_id).where(runs.c.status.in_(LIVE))
    return [visitor for (visitor,) in tx.all(live.distinct()) if visitor]


def due(tx: Transaction) -> Sequence[Row]:
    return tx.all(select(runs).where(runs.c.wake_at <= tx.now).order_by(runs.c.wake_at))


def soonest_wake(tx: Transaction) -> int | None:
    return tx.one(select(func.min(runs.c.wake_at)))[0]


def create(tx: Transaction, session: Row, **values: Any) -> Row:
    """Unless `values` say otherwise, a root run of the session's model.

    For a run outside any session, `session` is another row of its agent, and `values` clear both session ids.
    """
    run_id = values.pop("id", None) or str(uuid4())
    usual = {"root_run_id": run_id, "session_id": session.id, "depth": 0, "kind": "agent", "origin": "user"}
    usual["home_session_id"] = session.id
    if source_id := values.get("continued_from_run_id") or values.get("parent_run_id"):
        usual |= handed_down(get(tx, source_id), session.agent_id)
    run = tx.one(
        _INSERT,
        id=run_id,
        account=session.account,
        agent_id=session.agent_id,
        visitor=getattr(session, "visitor", None),
        worker=tx.worker,
        rounds=0,
        open_calls=[],
        created_at=tx.now,
        updated_at=tx.now,
        **usual | values,
    )
    _announce(tx, run, run.status)
    return run


def handed_down(source: Row, agent_id: str) -> dict[str, Any]:
    """The columns that decide what asks first, for a run of `agent_id` that `source` led to."""
    above = source.agents_above or []
    if source.agent_id not in (agent_id, *above):
        above = [*above, source.agent_id]
    return {"channel": source.channel, "agents_above": above or None}


def change_to(tx: Transaction, run_id: str, **values: Any) -> Row:
    if values.get("status") == "claimed":
        values["worker"] = tx.worker
    run = tx.one(_UPDATE, run_id=run_id, updated_at=tx.now, **values)
    if not RunInfo.model_fields.keys().isdisjoint(values):
        _announce(tx, run, values.get("status"))
    return run


def make_root(tx: Transaction, run_id: str) -> None:
    """Split a finished run and its descendants from a tree whose upper part is being deleted."""
    moved = update(runs).where(runs.c.id.in_(select(with_descendants(run_id))))
    tx.execute(moved.values(root_run_id=run_id, depth=runs.c.depth - get(tx, run_id).depth))
    change_to(tx, run_id, parent_run_id=None, parent_tool_call_id=None, plan_step_id=None, step_label=None)


def remove_at_home(tx: Transaction, session_id: str) -> None:
    tx.execute(delete(runs).filter_by(home_session_id=session_id))


def change_notice(run: Row) -> Notice:
    return change(f"runs/{run.root_run_id}", info(run), f"account/{run.account}", members_topic(run.agent_id))


def _announce(tx: Transaction, run: Row, new_status: str | None) -> None:
    if new_status not in (None, "queued", "running"):
        tx.tell_runner(run)
    tx.publish(change_notice(run))
    if run.kind == "agent" and (run.parent_run_id or run.origin == "system"):
        tx.publish(hint(run.account, SUBAGENTS_CHANGED))


def with_descendants(run_id: str, *names: str) -> CTE:
    """Their ids and the columns named. To join these back to the table, Postgres may read all of it."""
    found = select(*runs.c["id", *names]).filter_by(id=run_id).cte(recursive=True, nesting=True)
    below = runs.alias()
    return found.union(select(*below.c["id", *names]).where(below.c.parent_run_id == found.c.id))
