"""What a parent asks of a child, checked and made no wider than what the parent has."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import THOROUGHNESS
from seed_agents.server.endpoints import check_choice
from seed_agents.server.store import agents, triggers
from seed_agents.server.store.database import Transaction
from seed_agents.server.teams import roster
from seed_agents.server.teams.personas import Persona
from seed_agents.server.teams.reach import Reach, reach_of
from seed_agents.server.teams.roles import LOOKUPS, is_read_only
from seed_agents.server.teams.roster import Roster
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.schemas import check_schema

LARGEST_SCHEMA_BYTES = 16 * 1024

_FOR_A_BRIEF = (
    "brief",
    "agentId",
    "output",
    "systemPrompt",
    "includeAgentSystemPrompt",
    "model",
    "reasoningLevel",
)


@dataclass(frozen=True)
class Brief:
    text: str
    agent_id: str
    prompt: JsonMap | None
    model: JsonMap | None
    """None follows the agent's."""
    tools: list[str] | None
    output_schema: JsonMap | None


def read(tx: Transaction, parent: Row, home: Row | None, spec: JsonMap, team: str | None) -> Brief:
    if "script" in spec or not spec.get("brief", "").strip():
        either = ", or a `script`" if parent.kind == "agent" else ""
        raise ToolError(f"Give a `brief` that says what the subagent should do{either}.")
    if "input" in spec:
        raise ToolError("`input` is for scripts. Put what the subagent needs in the `brief`.")
    if spec.get("await") is False and parent.kind != "agent":
        raise ToolError("A script's subagents end with it, so they cannot be detached.")
    if "output" in spec:
        if spec.get("await") is False:
            raise ToolError("A detached subagent returns nothing. Leave out `output` or `await`.")
        _check_output(cbor.encode(spec["output"]))
    agent = agents.of(tx, parent)
    try:
        reach = reach_of(tx, roster.around(tx, home or triggers.behind(tx, parent)), parent, team)
        persona = reach.choose(spec.get("agentId", "").strip() or None)
        if model := _model(reach, agent, home, persona, spec):
            check_choice(tx, agent.account, model)
    except Refusal as problem:
        raise ToolError(problem.message) from None
    return Brief(
        spec["brief"],
        persona.id if persona and persona.agent else agent.id,
        prompt_for(persona, spec),
        model,
        tools_for(persona, narrowed(parent, spec)),
        spec.get("output"),
    )


def check_script_fields(spec: JsonMap) -> None:
    if misplaced := [f"`{name}`" for name in _FOR_A_BRIEF if name in spec]:
        raise ToolError(f"A `script` cannot have {', '.join(misplaced)}. Pass such things to ctx.delegate.")


def narrowed(parent: Row, spec: JsonMap) -> list[str] | None:
    if "tools" not in spec:
        return parent.tools
    wanted = {name.strip() for name in spec["tools"]}
    return sorted(wanted if parent.tools is None else wanted.intersection(parent.tools))


def prompt_for(persona: Persona | None, spec: JsonMap) -> JsonMap | None:
    """A role's instructions take the place of the agent's."""
    text, with_agent = spec.get("systemPrompt", "").strip(), spec.get("includeAgentSystemPrompt", True)
    if persona and (role := persona.role):
        parts = [role.prompt, text] if with_agent or not text else [text]
        return {"text": "\n\n".join(filter(None, parts)), "withAgent": False, "role": role.name}
    return {"text": text, "withAgent": with_agent} if text else None


def tools_for(persona: Persona | None, only: list[str] | None) -> list[str] | None:
    if persona and persona.role and persona.role.read_only:
        return [name for name in LOOKUPS if only is None or name in only]
    return only


def choices_for(tx: Transaction, known: Roster, run: Row, session: Row) -> str | None:
    """Tells a model which models and definitions it can delegate to. None if it may not delegate."""
    if run.level >= THOROUGHNESS[run.thoroughness].depth or is_read_only(session):
        return None
    reach = reach_of(tx, known, run)
    models = _models_for_children(reach, agents.of(tx, run), session)
    return (f"The models are: {', '.join(models)}. " if len(models) > 1 else "") + reach.described()


def _models_for_children(reach: Reach, agent: Row, session: Row | None) -> dict[str, JsonMap]:
    """By `provider/model` or profile. A model can spend only on the models that a person chose."""
    enabled = cbor.decode(agent.definition).get("enabledModels", [])
    choices = [*enabled, agent.model_choice, reach.roster.chat_model(agent, session)]
    with_profiles = not reach.confined and any(layer.profiles for layer in reach.roster.layers)
    profiles = reach.roster.order.profiles() if with_profiles else {}
    return {f"{choice['provider']}/{choice['model']}": choice for choice in choices} | profiles


@lru_cache(64)
def _check_output(encoded: bytes) -> None:
    """Remembered, because a script gives each of many children the same schema."""
    schema = cbor.decode(encoded)
    try:
        if len(encoded) > LARGEST_SCHEMA_BYTES:
            raise Malformed(f"it is larger than {LARGEST_SCHEMA_BYTES >> 10} KiB.")
        check_schema(schema)
        if schema.get("type", "object" if "properties" in schema else None) != "object":
            raise Malformed('it must look like {"type": "object", "properties": {…}}.')
    except Malformed as problem:
        raise ToolError(f"`output` is not a usable JSON Schema: {problem}") from None


def _model(
    reach: Reach, agent: Row, home: Row | None, persona: Persona | None, spec: JsonMap
) -> JsonMap | None:
    pinned, current = home.model_override if home else None, reach.roster.chat_model(agent, home)
    override = None
    if name := spec.get("model", "").strip():
        allowed = _models_for_children(reach, agent, home)
        override = allowed.get(name) or next(
            (each for each in allowed.values() if each["model"] == name), None
        )
        if override is None:
            raise ToolError(f"“{name}” is not a model you may use. These are: {', '.join(allowed)}.")
    # An assignment would let people other than the owner spend on a model that this agent was not given.
    if persona is None or reach.confined:
        choice, follows_agent = override or current, not (override or pinned)
    else:
        resolved = reach.roster.model_of(persona, override=override, session=pinned, caller=current)
        assert resolved is not None
        choice, follows_agent = resolved.choice, resolved.step == "definition"
    if level := spec.get("reasoningLevel"):
        return choice | {"reasoningLevel": level}
    return None if follows_agent else choice
