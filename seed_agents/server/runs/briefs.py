"""What a parent asks of a child, checked and made no wider than what the parent has."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed, Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.endpoints import check_choice, model_choice
from seed_agents.server.store import agents
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.schemas import check_schema

LARGEST_SCHEMA_BYTES = 16 * 1024

_FOR_A_BRIEF = ("brief", "output", "systemPrompt", "includeAgentSystemPrompt", "model", "reasoningLevel")


@dataclass(frozen=True)
class Brief:
    text: str
    prompt: JsonMap | None
    model: JsonMap | None
    """None follows the agent's."""
    tools: list[str] | None
    output_schema: JsonMap | None


def read(tx: Transaction, parent: Row, home: Row | None, spec: JsonMap) -> Brief:
    if "script" in spec or not spec.get("brief", "").strip():
        either = ", or a `script`" if parent.kind == "agent" else ""
        raise ToolError(f"Give a `brief` that says what the sub-agent should do{either}.")
    if "input" in spec:
        raise ToolError("`input` is for scripts. Put what the sub-agent needs in the `brief`.")
    if spec.get("await") is False and parent.kind != "agent":
        raise ToolError("A script's sub-agents end with it, so they cannot be detached.")
    if "output" in spec:
        if spec.get("await") is False:
            raise ToolError("A detached sub-agent returns nothing. Leave out `output` or `await`.")
        _check_output(cbor.encode(spec["output"]))
    text = spec.get("systemPrompt", "").strip()
    prompt = {"text": text, "withAgent": spec.get("includeAgentSystemPrompt", True)} if text else None
    return Brief(
        spec["brief"], prompt, _model(tx, parent, home, spec), narrowed(parent, spec), spec.get("output")
    )


def check_script_fields(spec: JsonMap) -> None:
    if misplaced := [f"`{name}`" for name in _FOR_A_BRIEF if name in spec]:
        raise ToolError(f"A `script` cannot have {', '.join(misplaced)}. Pass such things to ctx.delegate.")


def narrowed(parent: Row, spec: JsonMap) -> list[str] | None:
    if "tools" not in spec:
        return parent.tools
    wanted = {name.strip() for name in spec["tools"]}
    return sorted(wanted if parent.tools is None else wanted.intersection(parent.tools))


def models_for_children(agent: Row, session: Row | None) -> dict[str, JsonMap]:
    """By `provider/model`. A model can spend only on the models that a person chose."""
    enabled = cbor.decode(agent.definition).get("enabledModels", [])
    choices = [*enabled, agent.model_choice, model_choice(agent, session)]
    return {f"{choice['provider']}/{choice['model']}": choice for choice in choices}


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


def _model(tx: Transaction, parent: Row, home: Row | None, spec: JsonMap) -> JsonMap | None:
    if not (spec.get("model") or spec.get("reasoningLevel")):
        return home.model_override if home else None
    agent = agents.of(tx, parent)
    choice = model_choice(agent, home)
    if name := spec.get("model", "").strip():
        allowed = models_for_children(agent, home)
        choice = allowed.get(name) or next((each for each in allowed.values() if each["model"] == name), None)
        if choice is None:
            raise ToolError(f"“{name}” is not a model you may use. These are: {', '.join(allowed)}.")
    choice = choice | present(reasoningLevel=spec.get("reasoningLevel"))
    try:
        check_choice(tx, agent.account, choice)
    except Refusal as problem:
        raise ToolError(problem.message) from None
    return choice
