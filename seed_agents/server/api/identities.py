"""Actions on signing identities."""

from io import BytesIO

from sqlalchemy import Row

from seed_agents.hypermedia.files import file_blobs
from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.identities import keys
from seed_agents.server.identities.icons import as_icon
from seed_agents.server.store import agents, identities, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.identities import records
from seed_agents.server.text import one_line

MOST_IDENTITIES = 1000
GRACE_MS = 1000
"""A key that is made for an agent, and deleted because the agent is refused, leaves no profile behind."""


def list_all(tx: Transaction, call: Call, _action: a.ListSigningIdentities) -> JsonMap:
    own = call.account == call.owner
    found = records.all(tx, call.account) if own else identities.of_agent(tx, call.resource)
    return {"identities": [identities.info(each) for each in sorted(found, key=lambda row: row.created_at)]}


def create(tx: Transaction, call: Call, action: a.CreateSigningIdentity) -> JsonMap:
    return _add(tx, call, KeyPair.generate(), action.label, needs_home=True, publish_at=tx.now + GRACE_MS)


def import_key(tx: Transaction, call: Call, action: a.ImportSigningIdentity) -> JsonMap:
    return _add(tx, call, KeyPair(action.seed), action.label)


def changes_in(action: a.UpdateSigningIdentity) -> JsonMap:
    changes: JsonMap = {"name": action.name, "label": one_line(action.label)}
    if action.icon:
        picture = as_icon(action.icon.data)
        *_, root = file_blobs(BytesIO(picture))
        changes |= {"new_icon": picture, "icon": f"ipfs://{root.cid}"}
    return changes


def update(tx: Transaction, call: Call, changes: JsonMap) -> JsonMap:
    _own(tx, call, changes["name"])
    return _save(tx, call, **changes, publish_at=tx.now, failures=0, publish_error=None)


def delete(tx: Transaction, call: Call, action: a.DeleteSigningIdentity) -> JsonMap:
    identity = _own(tx, call, action.name)
    records.remove(tx, call.account, identity.name)
    for agent in agents.owned_by(tx, call.account):
        _take_from(tx, agent, identity)
    identities.announce(tx, call.account)
    return {"name": identity.name}


def _own(tx: Transaction, call: Call, name: str) -> Row:
    if (identity := records.find(tx, call.account, name)) is None:
        raise Refusal("Signing identity not found.", 404)
    return identity


def _add(tx: Transaction, call: Call, key: KeyPair, label: str | None, **values: object) -> JsonMap:
    name = identities.name_for(key.account_id)
    if existing := records.find(tx, call.account, name):
        raise Refusal(f"This server already has that key, as “{existing.label or name}”.", 409)
    if len(records.all(tx, call.account)) >= MOST_IDENTITIES:
        raise Refusal(f"An account can have at most {MOST_IDENTITIES:,} signing identities.")
    sealed = keys.seal(call.server.vault, call.account, key)
    return _save(
        tx, call, name, account_id=key.account_id, sealed=sealed, label=label and one_line(label), **values
    )


def _save(tx: Transaction, call: Call, name: str, **values: object) -> JsonMap:
    identities.announce(tx, call.account)
    tx.after_commit(call.server.profiles.changed.set)
    return {"identity": identities.info(records.put(tx, call.account, name, **values))}


def _take_from(tx: Transaction, agent: Row, identity: Row) -> None:
    definition = cbor.decode(agent.definition)
    if identity.name not in (names := identities.names_in(definition)):
        return
    definition["signingKeys"] = [name for name in names if name != identity.name]
    if definition.get("signingKey") == identity.name:
        del definition["signingKey"]
    agents.replace(tx, agent.id, definition=cbor.encode(definition))
    for trigger in triggers.of_agent(tx, agent.id):
        # The agent would still be set to work by each mention, and could not answer.
        if trigger.source.get("mentionedAccounts") == [identity.account_id]:
            triggers.change_to(tx, trigger.id, enabled=False, listening_since=None, updated_at=tx.now)
