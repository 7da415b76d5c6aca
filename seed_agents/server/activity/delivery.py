"""Hands events to the triggers and scripts that wait for them."""

from collections.abc import Iterator, Sequence
from functools import cache

from sqlalchemy import Row

from seed_agents.protocol.times import HOUR_MS
from seed_agents.server.activity.events import Activity
from seed_agents.server.activity.matching import fits_source, fits_wait, is_since
from seed_agents.server.runs import waits
from seed_agents.server.scripts import signals
from seed_agents.server.store import agents, collaborators, feed, firings, identities, journal, runs, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.triggers.firing import Occurrence, fire_or_skip, skip

STRANGERS_AN_HOUR = 60
ONE_STRANGER_AN_HOUR = 10
ONE_AUTHOR_A_THREAD = 25


def needed_since(tx: Transaction) -> int | None:
    """When the oldest of those that wait began to. None if nothing waits."""
    waiting = [opened_at for _, opened_at, _ in _script_waits(tx)]
    return min(filter(None, [triggers.earliest_listener(tx), *waiting]), default=None)


def deliver(tx: Transaction, events: Sequence[tuple[str, Activity | None]]) -> None:
    """Oldest first. The position moves in the same transaction, so a crash neither repeats nor drops any."""
    seen = feed.seen(tx)
    fresh = {feed_id: activity for feed_id, activity in events if feed_id not in seen}
    feed.save_seen(tx, [*seen, *fresh])

    @cache
    def own_accounts(agent_id: str) -> set[str]:
        agent = agents.find(tx, agent_id)
        return {each.account_id for each in identities.of_agent(tx, agent)} if agent else set()

    listening, waiting = triggers.on_the_feed(tx), list(_script_waits(tx))
    for activity in filter(None, fresh.values()):
        for trigger in listening:
            if (
                is_since(activity.at, trigger.listening_since)
                and fits_source(activity, trigger.source)
                and activity.author not in own_accounts(trigger.agent_id)
            ):
                _fire(tx, trigger, activity)
        for run, opened_at, wait in list(waiting):
            if (
                is_since(activity.at, opened_at)
                and fits_wait(activity, wait["match"])
                and activity.author not in own_accounts(run.agent_id)
            ):
                waiting.remove((run, opened_at, wait))
                _answer(tx, run.id, wait, activity)


def _script_waits(tx: Transaction) -> Iterator[tuple[Row, int, dict]]:
    for run in feed.listeners(tx):
        found = [each for each in signals.dated_waits(tx, run.id) if signals.is_for_activity(each[1])]
        yield from ((run, opened_at, wait) for opened_at, wait in found)


def _answer(tx: Transaction, run_id: str, wait: dict, activity: Activity) -> None:
    run = runs.find(tx, run_id)
    if run and wait.get("timeoutAt", tx.now) >= tx.now and wait in signals.open_waits(tx, run_id):
        journal.append(
            tx, run, [signals.event_entry(wait, {"source": "activity", "payload": activity.event})]
        )
        waits.wake(tx, run)


def _fire(tx: Transaction, trigger: Row, activity: Activity) -> None:
    origin = {
        "author": activity.author,
        "thread": activity.thread,
        "stranger": _is_stranger(tx, trigger, activity.author),
    }
    summary = activity.summary(as_mention=trigger.source_type == "user-mention")
    occurrence = Occurrence(activity.key, summary, activity.event, origin=origin)
    if reason := _over_a_limit(tx, trigger, **origin):
        skip(tx, trigger, occurrence, reason)
    else:
        fire_or_skip(tx, trigger, occurrence)


def _is_stranger(tx: Transaction, trigger: Row, author: str) -> bool:
    """Anyone but the owner and writers. So is an account whose key another agent may have signed with."""
    member = collaborators.find(tx, trigger.agent_id, author)
    writes = member is not None and (member.status, member.role) == (collaborators.ACCEPTED, "writer")
    held = identities.records.find(tx, trigger.account, identities.name_for(author))
    return held is not None or not (author == trigger.account or writes)


def _over_a_limit(tx: Transaction, trigger: Row, author: str, thread: str | None, stranger: bool) -> str:
    """A skipped mention gets no answer, which is also what ends an exchange between two agents."""
    if thread and firings.count_of(tx, trigger.id, author=author, thread=thread) >= ONE_AUTHOR_A_THREAD:
        return f"One account can set a trigger off {ONE_AUTHOR_A_THREAD} times in a thread."
    if not stranger:
        return ""
    since = tx.now - HOUR_MS
    if firings.count_of(tx, trigger.id, since, author=author) >= ONE_STRANGER_AN_HOUR:
        return f"One stranger can set a trigger off {ONE_STRANGER_AN_HOUR} times an hour."
    if firings.count_of(tx, trigger.id, since, stranger=True) >= STRANGERS_AN_HOUR:
        return f"Strangers can set a trigger off {STRANGERS_AN_HOUR} times an hour."
    return ""
