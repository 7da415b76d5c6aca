"""Actions on sessions and their logs."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.cbor import Encoded
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.providers import context_window
from seed_agents.server.api.access import agent_of
from seed_agents.server.api.agents import as_seen_by
from seed_agents.server.api.call import Call, page_size, positive
from seed_agents.server.definitions import check_thoroughness, clean_choice
from seed_agents.server.endpoints import check_choice
from seed_agents.server.runs.deletion import delete_session
from seed_agents.server.runs.prompt import PROMPT_EMBED_SECONDS, system_prompt
from seed_agents.server.safety import visitors
from seed_agents.server.store import agents, collaborators, events, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import providers
from seed_agents.server.store.rows import MAX_SEQ, present
from seed_agents.server.teams import projects, roster
from seed_agents.server.triggers import threads


def create(tx: Transaction, call: Call, action: a.CreateSession) -> JsonMap:
    call.charge_visitor(tx, visitors.CHATS)
    # Someone else's agent works under its owner's account, which has none of the caller's projects.
    own = action.project_id is not None and call.account == call.owner
    project_id = projects.require(tx, call.account, action.project_id).column if own else None
    session = sessions.create(tx, call.resource, action.title, call.visitor(tx), project_id=project_id)
    return {"sessionId": session.id}


def list_page(tx: Transaction, call: Call, action: a.ListSessions) -> JsonMap:
    size = page_size(action.limit)
    scopes = _scopes(tx, call, action)
    top_level = action.include_children is False and action.parent_session_id is None
    pages = [
        sessions.page(tx, size + 1, top_level=top_level, cursor=action.cursor, **each) for each in scopes
    ]
    found = sessions.merged(pages, size + 1)
    shown = found[:size]
    their_agents = agents.among(tx, {session.agent_id for session in shown})
    return present(
        sessions=[sessions.info(session) for session in shown],
        agents=[
            as_seen_by(tx, call, agent, with_prompt=not action.without_prompts) for agent in their_agents
        ],
        nextCursor={"updatedBefore": shown[-1].updated_at, "idBefore": shown[-1].id}
        if found[size:]
        else None,
    )


def _scopes(tx: Transaction, call: Call, action: a.ListSessions) -> list[JsonMap]:
    equal = present(
        agent_id=action.agent_id,
        parent_session_id=action.parent_session_id,
        forked_from_id=action.forked_from_id,
    )
    if call.account != call.owner:
        # A chat's children may be those of other agents, which were not shared.
        return [equal | present(agent_id=agent_of(tx, call.resource).id, visitor=call.visitor(tx))]
    project = projects.require(tx, call.account, action.project_id) if action.project_id else None
    own = (equal or {"account": call.account}) | present(where=project and projects.sessions_in(tx, project))
    if equal or (project and project.column):
        return [own]
    return [own, *({"agent_id": agent_id} for agent_id in collaborators.shared_with(tx, call.account))]


def get(tx: Transaction, call: Call, action: a.GetSession) -> tuple[a.GetSession, JsonMap]:
    session = call.resource
    after = max(action.after_seq or 0, 0)
    before = min(MAX_SEQ if action.before_seq is None else action.before_seq, session.last_seq + 1)
    # The log has no gaps, so the newest `limit` events are a range of numbers.
    start = after if action.limit is None else max(after, before - 1 - positive(action.limit))
    records = events.between(tx, session.id, start, before, whole=call.envelope.protocol < 2)
    agent = agents.of(tx, session)
    choice = roster.around(tx, session).chat_model(agent, session)
    provider = providers.find(tx, session.account, choice["provider"])
    return action, present(
        session=sessions.info(session),
        events=list(map(Encoded, records)),
        hasMoreBefore=start > after,
        systemPromptMarkdown=system_prompt(agent, session),
        triggerContext=threads.context_of(tx, session),
        assignedModel=None if choice in (session.model_override, agent.model_choice) else choice,
        contextWindow=provider and context_window(provider.type, choice["model"]),
    )


async def inline_embeds(call: Call, found: tuple[a.GetSession, JsonMap]) -> JsonMap:
    """A page of events is for a chat that is opening. It starts the fetching, but does not wait for it."""
    action, reply = found
    seconds = PROMPT_EMBED_SECONDS if action.limit is None else 0
    prompt = await call.server.embeds.inline(reply["systemPromptMarkdown"], seconds=seconds)
    return reply | {"systemPromptMarkdown": prompt}


def get_event(tx: Transaction, _call: Call, action: a.GetSessionEvent) -> JsonMap:
    if (record := events.find(tx, action.session_id, action.seq)) is None:
        raise Refusal("Event not found.", 404)
    return {"event": Encoded(record)}


def update(tx: Transaction, call: Call, action: a.UpdateSession) -> JsonMap:
    values: JsonMap = {}
    if action.title is not None:
        values |= {"title": action.title, "title_source": sessions.TitleSource.PERSON}
    if "model_override" in action.model_fields_set:
        values["model_override"] = choice = (
            clean_choice(action.model_override) if action.model_override else None
        )
        if choice:
            check_choice(tx, call.owner, choice)
    if "thoroughness" in action.model_fields_set:
        check_thoroughness(action.thoroughness)
        values["thoroughness"] = action.thoroughness
    if action.project_id is not None and call.account == call.owner:
        if call.resource.parent_session_id:
            raise Refusal("A subagent's chat stays in the project of the chat that started it.")
        sessions.move(tx, action.session_id, projects.require(tx, call.account, action.project_id).column)
    if values:
        sessions.change_to(tx, action.session_id, **values)
    return {"session": sessions.info(sessions.get(tx, action.session_id))}


def delete(tx: Transaction, call: Call, action: a.DeleteSession) -> JsonMap:
    delete_session(tx, call.resource, call.server.folders)
    return {"sessionId": action.session_id, "agentId": call.resource.agent_id}
