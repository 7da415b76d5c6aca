"""Slash commands, sent as an action of their own or as a message."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.commands import needs_a_chat
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.teams import DEFAULT_PROJECT
from seed_agents.server.api import turns
from seed_agents.server.api.call import Call
from seed_agents.server.store import collaborators
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import commands, roster
from seed_agents.server.teams.command_log import escaped
from seed_agents.server.text import check_size


def run(tx: Transaction, call: Call, action: a.RunCommand) -> JsonMap:
    check_size("The command", action.text, 64)
    if action.session_id is None:
        return commands.run_in_project(tx, call.account, action.project_id, action.text)
    if action.project_id not in (None, call.resource.project_id or DEFAULT_PROJECT):
        raise Refusal("That chat is in another project.")
    session = call.resource
    # The answer names the owner's teams and other agents, which are not for this chat's other readers.
    if (session.visitor or collaborators.has_any(tx, session.agent_id)) and not needs_a_chat(action.text):
        return commands.run_in_project(tx, call.account, roster.around(tx, session).project.id, action.text)
    message = a.MessageSession(session_id=action.session_id, content=[a.TextPart(text=action.text)])
    return commands.run_in_session(tx, action.session_id, turns.message_events(call, message, [""], []))


async def reply(call: Call, outcome: JsonMap) -> JsonMap:
    run = await turns.at_rest(call, outcome)
    if "text" in outcome:
        return {"ok": outcome["ok"], "text": outcome["text"]}
    if run is None or not run.finished_at:
        return {"ok": True, "text": "It is under way, and will answer in the chat."}
    if run.status == "succeeded":
        return {"ok": True, "text": run.output["text"]}
    return {"ok": False, "text": escaped(run.error["message"]) if run.error else "It was stopped."}
