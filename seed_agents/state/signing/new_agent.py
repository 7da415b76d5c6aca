"""Creates an agent together with its key. However often that fails, it ends with one key or none."""

from contextlib import suppress

from seed_agents.client import AgentsClient, Refusal, SeedAgentsError
from seed_agents.protocol import actions as a
from seed_agents.protocol.records import AgentDefinition

SITE_DOWN = 502


class Creation:
    """One use of the dialog. A request that gets no answer may have been carried out, so it is remembered."""

    def __init__(self, request_id: str) -> None:
        self._request_id = request_id
        self._keys_asked_for = 0
        self.server_url = ""
        self._asked_for_key: a.CreateSigningIdentity | None = None
        self.key_problem = ""
        """Why the agent that was created has no key, if it was meant to have one."""

    async def create(self, client: AgentsClient, definition: AgentDefinition, *, with_key: bool) -> str:
        self.server_url, self.key_problem = client.address.url, ""
        if self._asked_for_key and (
            agent_id := await self.settle(client, keep_for=with_key and definition.name)
        ):
            return agent_id
        if with_key and (key := await self._key(client, definition.name)):
            definition = definition.model_copy(update={"signing_keys": [key]})
        try:
            made = await client.send(a.CreateAgent(definition=definition, client_request_id=self._request_id))
        except Refusal:
            with suppress(SeedAgentsError):
                await self.settle(client)
            raise
        self._asked_for_key = None
        return made.agent_id

    async def settle(self, client: AgentsClient, keep_for: object = None) -> str | None:
        """Returns the agent that has the key after all. Else the key goes, unless labelled `keep_for`."""
        if not (asked := self._asked_for_key) or not (key := await self._key(client, "")):
            return None
        for agent in (await client.send(a.ListAgents(without_prompts=True))).agents:
            if key in agent.definition.key_names:
                self._asked_for_key = None
                return agent.id
        if asked.label != keep_for:
            # It is gone already if the answer to an earlier deletion was lost.
            with suppress(Refusal):
                await client.send(a.DeleteSigningIdentity(name=key))
            self._asked_for_key = None
        return None

    async def _key(self, client: AgentsClient, label: str) -> str | None:
        """An earlier request is repeated as it was, which gives its key and makes no other."""
        self._keys_asked_for += not self._asked_for_key
        request_id = f"{self._request_id}-{self._keys_asked_for}"
        asked = self._asked_for_key or a.CreateSigningIdentity(label=label, client_request_id=request_id)
        self._asked_for_key = asked
        try:
            return (await client.send(asked)).identity.name
        except Refusal as refusal:
            self._asked_for_key = None
            if refusal.status != SITE_DOWN:
                raise
            self.key_problem = refusal.message
            return None
