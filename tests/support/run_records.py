"""Runs, journals and events as a server would send them, made by hand."""

from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.runs import JournalRow, RunInfo
from seed_agents.state.runs.tree import Tree


def run(run_id="root", status="running", *, under=None, **fields):
    usual = {
        "id": run_id,
        "account": "a",
        "root_run_id": "root",
        "parent_run_id": under,
        "depth": 0,
        "title": run_id.title(),
        "kind": "agent",
        "origin": "user",
        "status": status,
        "created_at": 100,
        "updated_at": 100,
    }
    return RunInfo.model_validate(usual | fields)


def script(run_id="script", status="running", under="root", **fields):
    return run(run_id, status, under=under, kind="workflow", **fields)


def plan_of(settled_at=None, **statuses):
    steps = [{"id": name, "label": name.title(), "status": status} for name, status in statuses.items()]
    return {"steps": steps, "settled_at": settled_at}


def journaled(tree, run_id, *entries, at=100):
    journal = tree.journals[run_id]
    for entry in entries:
        journal.add(JournalRow(run_id=run_id, seq=journal.last_seq + 1, entry=entry, created_at=at))


def tree_from(*runs):
    """The tree, and its first run."""
    return Tree(runs), runs[0]


def events_at(*timed):
    """Takes (time, payload) pairs."""
    return [
        SessionEvent.model_validate(
            {"id": f"e{seq}", "sessionId": "s", "seq": seq, "createdAt": at, "event": payload}
        )
        for seq, (at, payload) in enumerate(timed, 1)
    ]
