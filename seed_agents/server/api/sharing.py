"""Actions on who an agent is shared with."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.ids import clean_account_id
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import Collaborator, Invite
from seed_agents.protocol.visitors import VisitorPolicy
from seed_agents.server.api.call import Call
from seed_agents.server.channels.members import is_uninvited
from seed_agents.server.safety import visitors
from seed_agents.server.store import agents, collaborators, runs, tables
from seed_agents.server.store.collaborators import ACCEPTED, PENDING
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import wire_form

MAX_COLLABORATORS = 500
INVITED_ROLES = ("reader", "writer")

_info = wire_form(tables.collaborators, Collaborator)
_invite_columns = wire_form(tables.collaborators, Invite)


def list_all(tx: Transaction, call: Call, _action: a.ListAgentCollaborators) -> JsonMap:
    agent = call.resource
    since = {"createdAt": agent.created_at, "updatedAt": agent.created_at}
    owner = {"accountId": agent.account, "role": "owner", "status": ACCEPTED, **since}
    rows = collaborators.of(tx, agent.id)
    shown = [_info(row) for row in rows if row.status == ACCEPTED or call.account == agent.account]
    return {
        "agentId": agent.id,
        "collaborators": [owner, *shown],
        "publicRead": agent.public_read,
        "publicChat": agent.public_chat,
        "visitorPolicy": visitors.policy_of(agent).to_wire(),
    }


def invite(tx: Transaction, call: Call, action: a.InviteAgentCollaborator) -> JsonMap:
    agent, account, role = call.resource, _other_account(call, action.account_id), action.role.strip().lower()
    if role not in INVITED_ROLES:
        raise Refusal(f"The role must be {' or '.join(INVITED_ROLES)}.")
    if row := collaborators.find(tx, agent.id, account):
        return {"collaborator": _info(collaborators.change_to(tx, agent, row, role=role))}
    if len(collaborators.of(tx, agent.id)) >= MAX_COLLABORATORS:
        raise Refusal(f"An agent can have at most {MAX_COLLABORATORS} collaborators. Remove one first.")
    return {"collaborator": _info(collaborators.invite(tx, agent, account, role))}


def remove(tx: Transaction, call: Call, action: a.RemoveAgentCollaborator) -> JsonMap:
    account = _other_account(call, action.account_id)
    if row := collaborators.find(tx, action.agent_id, account):
        collaborators.remove(tx, call.resource, row)
    return {"agentId": action.agent_id, "accountId": account}


def list_invites(tx: Transaction, call: Call, _action: a.ListAgentInvites) -> JsonMap:
    return {
        "invites": [
            _invite_columns(row)
            | {"agentName": cbor.decode(row.definition)["name"], "ownerAccountId": row.owner}
            for row in collaborators.invites_of(tx, call.account)
        ]
    }


def accept(tx: Transaction, call: Call, action: a.AcceptAgentInvite) -> JsonMap:
    """Accepting twice, from two tabs say, is no mistake."""
    row = _own_invite(tx, call, action.agent_id, PENDING, ACCEPTED)
    agent = agents.of(tx, row)
    if row.status == PENDING:
        collaborators.change_to(tx, agent, row, status=ACCEPTED)
    return {"agent": agents.info(agent, row.role)}


def decline(tx: Transaction, call: Call, action: a.DeclineAgentInvite) -> JsonMap:
    row = _own_invite(tx, call, action.agent_id, PENDING)
    collaborators.remove(tx, agents.of(tx, row), row)
    return {"agentId": action.agent_id}


def set_public_read(tx: Transaction, call: Call, action: a.SetAgentPublicRead) -> tuple[Row, list[str]]:
    return _switch(tx, call.resource, action.public_read, action.public_read and call.resource.public_chat)


def set_public_chat(tx: Transaction, call: Call, action: a.SetAgentPublicChat) -> tuple[Row, list[str]]:
    if action.public_chat and not call.resource.public_read:
        raise Refusal("Turn on public read first: people cannot chat with an agent that they cannot see.")
    return _switch(tx, call.resource, call.resource.public_read, action.public_chat)


def set_visitor_policy(tx: Transaction, call: Call, action: a.SetVisitorPolicy) -> JsonMap:
    changes = VisitorPolicy.from_wire(action.changes)
    if changes.model_extra:
        raise Refusal(f"A visitor policy has only {', '.join(VisitorPolicy().to_wire())}.")
    chosen = (call.resource.visitor_policy or {}) | changes.model_dump(by_alias=True, exclude_unset=True)
    agent = agents.replace(tx, action.agent_id, visitor_policy=chosen)
    collaborators.announce(tx, agent)
    return {"agentId": agent.id, "visitorPolicy": visitors.policy_of(agent).to_wire()}


async def stop_visitors(call: Call, switched: tuple[Row, list[str]]) -> JsonMap:
    """The turns that they have queued would go on spending the owner's money."""
    agent, visitors = switched
    for visitor in visitors:
        await call.server.runner.cancel(agent.account, agent_id=agent.id, visitor=visitor)
    return {"agent": agents.info(agent, "owner")}


def _switch(tx: Transaction, before: Row, public_read: bool, public_chat: bool) -> tuple[Row, list[str]]:
    """Returns the agent, and the visitors whose turns must stop."""
    agent = agents.replace(tx, before.id, public_read=public_read, public_chat=public_chat)
    collaborators.announce(tx, agent)
    tx.admit(collaborators.audience_of(tx, agent))
    busy = runs.busy_visitors(tx, agent.id) if before.public_chat and not public_chat else []
    return agent, [visitor for visitor in busy if not is_uninvited(visitor)]


def _other_account(call: Call, pasted: str) -> str:
    if (account := clean_account_id(pasted)) == call.owner:
        raise Refusal("That account owns this agent, and always has full access.")
    return account


def _own_invite(tx: Transaction, call: Call, agent_id: str, *statuses: str) -> Row:
    row = collaborators.find(tx, agent_id, call.account)
    if row is None or row.status not in statuses:
        raise Refusal("Invitation not found. It may have been withdrawn.", 404)
    return row
