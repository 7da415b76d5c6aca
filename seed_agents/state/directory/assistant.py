"""The built-in Assistant: an ordinary agent, made once an account has a provider and no agents."""

import asyncio

from seed_agents.client import AgentsClient, SeedAgentsError
from seed_agents.protocol.actions import ASSISTANT_REQUEST_ID, CreateAgent, ListProviderModels
from seed_agents.protocol.records import AgentDefinition, ProviderInfo
from seed_agents.state.default_model import default_model

_PATIENCE_SECONDS = 5
_PROMPT = (
    "You are a capable, friendly assistant. Give the answer first, then only as much detail as it needs. "
    "If a request is unclear, ask one short question. If you are unsure of something, say so."
)


async def create_assistant(client: AgentsClient, providers: list[ProviderInfo]) -> bool:
    """Whether a server accepted it. If none did, the page offers to create an agent by hand."""
    for provider in providers:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                models = (await client.send(ListProviderModels(provider=provider.name))).models
            if model := default_model(provider.type, [each.id for each in models]):
                definition = AgentDefinition(
                    name="Assistant",
                    model_provider=provider.name,
                    model=model,
                    system_prompt=_PROMPT,
                    tools=["search"],
                )
                await client.send(CreateAgent(definition=definition, client_request_id=ASSISTANT_REQUEST_ID))
                return True
        except (SeedAgentsError, TimeoutError):
            continue
    return False
