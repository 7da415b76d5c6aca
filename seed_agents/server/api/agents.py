"""Actions on agents."""

from sqlalchemy import Row

from seed_agents.hypermedia.guide import GUIDE
from seed_agents.protocol import actions as a
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.access import standing_on
from seed_agents.server.api.call import DEFAULT_PAGE, Call
from seed_agents.server.definitions import Draft, refuse_owners_choices, stored_form
from seed_agents.server.runs.deletion import delete_agent
from seed_agents.server.safety.admission import how_to_get_in
from seed_agents.server.store import agents, collaborators, sessions
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.triggers import mentions


def as_seen_by(tx: Transaction, call: Call, agent: Row, *, with_prompt: bool = True) -> JsonMap:
    standing = standing_on(tx, call.account, agent)
    return agents.info(agent, standing and standing.role, with_prompt=with_prompt)


def list_all(tx: Transaction, call: Call, action: a.ListAgents) -> JsonMap:
    roles = collaborators.shared_with(tx, call.account)
    found = [*agents.owned_by(tx, call.account), *(agents.among(tx, roles) if roles else ())]
    found.sort(key=lambda agent: (-agent.updated_at, agent.id))
    reply = {
        "agents": [
            agents.info(agent, roles.get(agent.id, "owner"), with_prompt=not action.without_prompts)
            for agent in found
        ]
    }
    is_listed = call.server.admission.lists(call.account)
    return reply if is_listed else reply | {"notAdmitted": how_to_get_in(call.account)}


def create(tx: Transaction, call: Call, draft: Draft) -> JsonMap:
    agent = agents.create(tx, call.account, **stored_form(tx, call.account, draft, None))
    mentions.add_default(tx, call.server, agent)
    return {"agentId": agent.id, "embedsGuide": GUIDE in draft.markdown}


async def fetch_embeds(call: Call, created: JsonMap) -> JsonMap:
    """Most new agents embed the guide. Asking for it now spares their first reply the wait."""
    if created.get("embedsGuide"):
        await call.server.embeds.read(GUIDE, seconds=0)
    return {"agentId": created["agentId"]}


def get(tx: Transaction, call: Call, _action: a.GetAgent) -> JsonMap:
    return _agent_reply(tx, call, call.resource)


def update(tx: Transaction, call: Call, draft: Draft) -> JsonMap:
    if call.account != call.owner:
        refuse_owners_choices(draft, call.resource)
    values = stored_form(tx, call.owner, draft, call.resource)
    return _agent_reply(tx, call, agents.replace(tx, call.resource.id, **values))


def delete(tx: Transaction, call: Call, action: a.DeleteAgent) -> str:
    delete_agent(tx, call.resource)
    return action.agent_id


async def erase_files(call: Call, agent_id: str) -> JsonMap:
    await call.server.eraser.begin(agent_id)
    return {"agentId": agent_id}


def _agent_reply(tx: Transaction, call: Call, agent: Row) -> JsonMap:
    visitor = call.visitor(tx)
    reply = {"agent": as_seen_by(tx, call, agent), "sessionCount": sessions.count(tx, agent.id, visitor)}
    if call.envelope.protocol < 2:
        newest = sessions.page(
            tx, DEFAULT_PAGE, top_level=True, agent_id=agent.id, **present(visitor=visitor)
        )
        reply["sessions"] = [sessions.info(session) for session in newest]
    return reply
