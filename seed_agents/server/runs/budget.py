"""What a run tree spends, and the pause when that passes its budget."""

from sqlalchemy import Row

from seed_agents.server.channels.members import is_uninvited
from seed_agents.server.runs import waits
from seed_agents.server.runs.totals import tree_tokens
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store import runs
from seed_agents.server.store.database import Transaction
from seed_agents.server.triggers import strangers


def take_round(tx: Transaction, run: Row, settings: ServerSettings) -> bool:
    """Count a model request or the start of a script. False if the budget is spent.

    Counting before the request keeps children that start together from all taking the last round.
    """
    root = _root_of(tx, run)
    since, tokens = root.budget or {}, tree_tokens(root)
    if is_uninvited(root.visitor) and root.tree_rounds >= strangers.MOST_ROUNDS:
        return False
    if (
        root.tree_rounds - since.get("rounds", 0) < settings.max_tool_rounds
        and tokens - since.get("tokens", 0) < settings.max_run_tokens
    ):
        runs.change_to(tx, root.id, tree_rounds=root.tree_rounds + 1)
        return True
    return False


def pause(tx: Transaction, run: Row) -> None:
    root = _root_of(tx, run)
    rounds = "1 round" if root.tree_rounds == 1 else f"{root.tree_rounds:,} rounds"
    label = f"Paused after {rounds} and {tree_tokens(root):,} tokens"
    root = runs.change_to(tx, root.id, budget=(root.budget or {}) | {"label": label})
    waits.park(tx, run, {"reason": waits.BUDGET_PAUSE, "label": label})
    if root.status == "waiting" and root.open_calls:
        waits.park_on_calls(tx, root)


def resume(tx: Transaction, run: Row) -> bool:
    """Give the run's whole tree one more budget. False if the run is not in a budget pause."""
    if not _is_paused(run):
        return False
    root = _root_of(tx, run)
    runs.change_to(tx, root.id, budget={"rounds": root.tree_rounds, "tokens": tree_tokens(root)})
    for paused in filter(_is_paused, runs.tree(tx, root_run_id=root.id, status="waiting")):
        waits.go_on_if_able(tx, paused)
    return True


def _root_of(tx: Transaction, run: Row) -> Row:
    return run if run.id == run.root_run_id else runs.get(tx, run.root_run_id)


def _is_paused(run: Row) -> bool:
    return bool(run.wait) and run.wait["reason"] == waits.BUDGET_PAUSE
