"""Actions that bind agents to chat channels."""

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol import cbor
from seed_agents.protocol.channels import BindingInfo
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.channels.credentials import read_credentials
from seed_agents.server.channels.ids import clean_id
from seed_agents.server.channels.kakao import SKILL_PATH
from seed_agents.server.store import agents, bindings, channel_tables, chats
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present, wire_form

MAX_BINDINGS = 100
_columns_on_wire = wire_form(channel_tables.bindings, BindingInfo)


def bind(tx: Transaction, call: Call, action: a.BindChannel) -> JsonMap:
    platform, credentials = action.platform, read_credentials(call.server.settings)
    channel = {
        "credential": credentials.name_for(call.account, action.credential),
        "channel_id": clean_id(platform, "channel", action.channel_id),
    }
    credentials.secret(call.account, channel["credential"], platform)
    user_id = clean_id(platform, "user", typed) if (typed := (action.user_id or "").strip()) else None
    audience = action.audience or ("user" if user_id else "members")
    if audience == "user" and not user_id:
        raise Refusal("To answer only one person, give their user id.")
    values = {"platform": platform, "user_id": user_id, "audience": audience, "send_problem": None}
    # An account that has lost the credential must not keep the channel from the next one.
    rivals = bindings.matching(tx, **channel)
    if taken := [each for each in rivals if each.credential in credentials.platforms_for(each.account)]:
        if any(each.agent_id != action.agent_id for each in taken):
            raise Refusal("Another agent already answers in that channel with that credential.", 409)
        binding = bindings.change_to(tx, taken[0].id, **values) or taken[0]
    elif len(bindings.matching(tx, account=call.account)) >= MAX_BINDINGS:
        raise Refusal(f"An account can have {MAX_BINDINGS} bindings. Remove one first.")
    else:
        binding = bindings.create(tx, call.resource, **channel, **values)
    return {"binding": _info(tx, binding)}


def unbind(tx: Transaction, call: Call, action: a.UnbindChannel) -> JsonMap:
    binding = bindings.find(tx, action.binding_id)
    if not binding or binding.account != call.account:
        raise Refusal("Binding not found.", 404)
    bindings.remove(tx, binding)
    return {"bindingId": binding.id}


def list_all(tx: Transaction, call: Call, _action: a.ListChannelBindings) -> JsonMap:
    return {"bindings": [_info(tx, binding) for binding in bindings.matching(tx, account=call.account)]}


def list_credentials(_tx: Transaction, call: Call, _action: a.ListChannelCredentials) -> JsonMap:
    settings = call.server.settings
    credentials = read_credentials(settings)
    given = credentials.platforms_for(call.account)
    return present(
        credentials=[{"name": name, "platform": platform} for name, platform in given.items()],
        file=str(settings.credentials_file) if call.account == credentials.local_account else None,
        problem=credentials.problem_for(call.account),
    )


def _info(tx: Transaction, binding: Row) -> JsonMap:
    return _columns_on_wire(binding) | present(
        agentName=cbor.decode(agents.of(tx, binding).definition)["name"],
        problem=binding.problem or binding.send_problem,
        sessionId=chats.latest_session_id(tx, binding.id),
        webhookPath=f"{SKILL_PATH}/{binding.id}" if binding.platform == "kakao" else None,
    )
