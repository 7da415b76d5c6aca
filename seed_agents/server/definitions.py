"""Checks an agent's definition and turns it into what is stored."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.actions import CreateAgent, UpdateAgent, trimmed_name
from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.records import AgentDefinition, ModelChoice
from seed_agents.protocol.runs import THOROUGHNESS
from seed_agents.server.endpoints import check_choice
from seed_agents.server.rich_text import in_both_forms
from seed_agents.server.store import identities
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.rows import present
from seed_agents.server.text import check_size

LONGEST_LISTS = {"enabled_models": 32, "tools": 32, "signing_keys": 32, "mcp_servers": 16}


@dataclass(frozen=True)
class Draft:
    """A definition, with its prompt in both forms."""

    definition: AgentDefinition
    markdown: str
    blocks: list[BlockNode]


def draft(action: CreateAgent | UpdateAgent) -> Draft:
    markdown, blocks = in_both_forms("The system prompt", action.definition.system_prompt)
    if not markdown.strip():
        raise Refusal("The system prompt must not be blank.")
    return Draft(action.definition, markdown, blocks)


def stored_form(tx: Transaction, owner: str, draft: Draft, agent: Row | None) -> dict[str, Any]:
    """The columns for a new agent, or for `agent` with its definition replaced."""
    definition = draft.definition
    for field, longest in LONGEST_LISTS.items():
        if len(getattr(definition, field) or ()) > longest:
            raise Refusal(f"An agent can have at most {longest} {field.replace('_', ' ')}.")
    check_size("The agent's metadata", cbor.encode(definition.metadata), 16)
    check_thoroughness(definition.thoroughness)
    choice = clean_choice(
        ModelChoice(
            provider=definition.model_provider,
            model=definition.model,
            reasoning_level=definition.reasoning_level,
        )
    )
    # An agent whose provider has been deleted can still be renamed or given a new prompt.
    if agent is None or choice != agent.model_choice:
        check_choice(tx, owner, choice)
    cleaned = {
        "name": _name("agent's name", definition.name),
        "model_provider": choice["provider"],
        "model": choice["model"],
        "system_prompt": draft.blocks,
    }
    fields = definition.model_copy(update=cleaned).to_wire()
    _check_new_keys(tx, owner, fields, agent)
    prompt = draft.markdown
    # Clients send back the blocks they were given with every edit, which must not reword the markdown.
    if agent and fields["systemPrompt"] == cbor.decode(agent.definition)["systemPrompt"]:
        prompt = agent.prompt
    return {"definition": cbor.encode(fields), "prompt": prompt, "model_choice": choice}


def refuse_owners_choices(draft: Draft, agent: Row) -> None:
    """A writer works with the owner's keys that the agent has been given, and cannot reach for others."""
    old, new = AgentDefinition.from_wire(cbor.decode(agent.definition)), draft.definition
    if set(new.key_names) != set(old.key_names):
        raise Refusal("Only the agent's owner can change its signing keys.", 403)
    if set(new.mcp_servers or ()) - set(old.mcp_servers or ()):
        raise Refusal("Only the agent's owner can give it an MCP server.", 403)


def _check_new_keys(tx: Transaction, owner: str, fields: JsonMap, agent: Row | None) -> None:
    had = identities.names_in(cbor.decode(agent.definition)) if agent else []
    for name in identities.names_in(fields):
        if name not in had and not identities.records.find(tx, owner, name):
            raise Refusal(f"You have no signing identity named “{name[:100]}” on this server.")


def clean_choice(choice: ModelChoice) -> JsonMap:
    return present(
        provider=_name("provider", choice.provider),
        model=_name("model", choice.model),
        reasoningLevel=choice.reasoning_level,
    )


def check_thoroughness(thoroughness: str | None) -> None:
    if thoroughness not in (None, *THOROUGHNESS):
        raise Refusal(f"Thoroughness must be one of {', '.join(THOROUGHNESS)}.")


def _name(what: str, text: str) -> str:
    try:
        return trimmed_name(text)
    except ValueError as problem:
        raise Refusal(f"The {what} {problem}.") from None
