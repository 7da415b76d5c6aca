"""Reading a session's log in full, from a server that pages it and cuts large events short."""

from collections.abc import AsyncGenerator

from seed_agents.client.client import AgentsClient
from seed_agents.protocol.actions import GetSession, GetSessionEvent, GetSessionReply
from seed_agents.protocol.events import SessionEvent
from seed_agents.protocol.records import SessionInfo

PAGE_SIZE = 200


def is_brief(event: SessionEvent, session: SessionInfo | None) -> bool:
    """A subagent's chat opens with its task, which is stored as if a person had sent it."""
    is_subagents = session is not None and bool(session.run_id) and not session.started_by_trigger
    is_signed = bool(event.event.meta and event.event.meta.account_id)
    return is_subagents and event.seq == 1 and event.actor == "user" and not is_signed


async def whole_event(client: AgentsClient, event: SessionEvent) -> SessionEvent:
    if not event.truncated:
        return event
    return (await client.send(GetSessionEvent(session_id=event.session_id, seq=event.seq))).event


async def events_through(client: AgentsClient, tail: GetSessionReply) -> AsyncGenerator[SessionEvent]:
    """From the first event to the last of `tail`. A protocol 1 server's `tail` is the whole log already."""
    end = tail.events[0].seq if tail.has_more_before and tail.events else 0
    for after in range(0, end - 1, PAGE_SIZE):
        before = min(after + PAGE_SIZE + 1, end)
        page = await client.send(GetSession(session_id=tail.session.id, after_seq=after, before_seq=before))
        for event in page.events:
            yield await whole_event(client, event)
    for event in tail.events:
        yield await whole_event(client, event)
