"""Actions on what asks first, and on the calls that wait."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.runs.approvals import decide
from seed_agents.server.store import agents, approvals
from seed_agents.server.store.database import Transaction
from seed_agents.server.text import check_size
from seed_agents.server.tools.asking import setting_of

MOST_NAMES = 1000


def set_ask_first(tx: Transaction, call: Call, action: a.SetAskFirst) -> JsonMap:
    setting = setting_of(call.resource)
    wanted = dict.fromkeys(setting.tools, True) | {name.strip(): asks for name, asks in action.tools.items()}
    setting.tools = sorted(name for name, asks in wanted.items() if name and asks)
    if len(setting.tools) > MOST_NAMES:
        raise Refusal(f"At most {MOST_NAMES:,} tools can ask first.")
    check_size("The list of tools that ask first", "".join(setting.tools), 64)
    if action.in_channels is not None:
        setting.in_channels = action.in_channels
    agent = agents.replace(tx, action.agent_id, ask_first=setting.to_wire())
    return {"agentId": agent.id, "askFirst": agent.ask_first}


def answer(tx: Transaction, call: Call, action: a.DecideApproval) -> JsonMap:
    approval = approvals.find(tx, action.approval_id)
    # Access was checked on the run, so the approval must be that run's.
    if approval is None or approval.run_id != action.run_id:
        return {"decided": False}
    return {"decided": decide(tx, approval.id, approve=action.approve, by=call.account)}
