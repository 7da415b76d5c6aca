"""Starting a subagent outside any chat. It is an ordinary root run, in a session of its own."""

from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import HOSTS_ROLES, AgentDefinition
from seed_agents.protocol.teams import INHERIT
from seed_agents.server.definitions import draft, stored_form
from seed_agents.server.endpoints import check_choice
from seed_agents.server.runs import briefs, queue
from seed_agents.server.store import agents, events, personas, sessions, subagents
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams.layers import folded
from seed_agents.server.teams.personas import Persona
from seed_agents.server.teams.roles import role_in
from seed_agents.server.teams.roster import Roster
from seed_agents.server.text import check_size, headline

MOST_AT_ONCE = 50
NO_MODEL = "There is no model to run on. Add a provider, then set a default model or create an agent."

_HOST_NAME = "Built-in roles"
_HOST_PROMPT = "You take on tasks that belong to no other agent. Do each one fully, and report briefly."
_HOST_GRANTS = ["search", "web_search", "execute"]


def spawn(tx: Transaction, roster: Roster, action: a.SpawnSubagent) -> Row:
    named_model = action.model is not None and folded(action.model) != INHERIT
    override = roster.order.require(action.model or "") if named_model else None
    if not (task := action.task.lstrip("\ufeff").strip()):
        raise Refusal("The task is empty. Say what the agent should do.")
    check_size("The task", task, 64)
    team = roster.active
    persona = roster.choose(action.definition, team, roster.within(team))
    if (model := roster.model_of(persona, override=override)) is None:
        raise Refusal(NO_MODEL)
    check_choice(tx, roster.project.account, model.choice)
    _check_those_at_work(tx, roster, persona, None if action.force else task)

    agent, run_id, title = persona.agent or host(tx, roster, model.choice), str(uuid4()), headline(task)
    session = sessions.create(
        tx,
        agent,
        title,
        project_id=roster.project.column,
        run_id=run_id,
        model_override=None if model.step == "definition" else model.choice,
        prompt=briefs.prompt_for(persona, {}),
        tools=briefs.tools_for(persona, None),
    )
    events.append(tx, session.id, 1, {"type": "message", "role": "user", "content": task})
    return queue.enqueue(tx, session, {}, id=run_id, turn=1, title=title, origin="system")


def host(tx: Transaction, roster: Roster, model: JsonMap | None = None) -> Row:
    """The agent whose memory and grants a built-in role has when no chat started it. Made on first use."""
    if found := next((agent for agent in roster.agents if agent.handle == personas.HOST), None):
        return found
    usual = roster.order.resolve(fallback=roster.last_resort or model)
    if usual is None:
        raise Refusal(NO_MODEL)
    definition = definition_on(
        usual.choice,
        name=_HOST_NAME,
        system_prompt=_HOST_PROMPT,
        tools=_HOST_GRANTS,
        metadata={HOSTS_ROLES: True},
    )
    account = roster.project.account
    agent = agents.create(tx, account, **stored_form(tx, account, draft(definition), None))
    personas.put(tx, agent, handle=personas.HOST)
    return agent


def definition_on(model: JsonMap, **fields: object) -> a.CreateAgent:
    chosen = {
        "modelProvider": model["provider"],
        "model": model["model"],
        "reasoningLevel": model.get("reasoningLevel"),
    }
    return a.CreateAgent(definition=AgentDefinition.from_wire(chosen | fields))


def _check_those_at_work(tx: Transaction, roster: Roster, persona: Persona, task: str | None) -> None:
    at_work = subagents.spawned_and_live(tx, roster.project.account)
    if len(at_work) >= MOST_AT_ONCE:
        raise Refusal(f"{len(at_work)} spawned agents are already at work. Wait, or stop some.", 429)
    for session in at_work:
        role = role_in(session)
        same = (role.name if role else session.agent_id, session.project_id) == (
            persona.id,
            roster.project.column,
        )
        if same and subagents.task_of(tx, session.id) == task:
            raise Refusal(f"'{persona.name}' is already working on that task.", 409)
