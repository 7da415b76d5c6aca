"""Sign in with ChatGPT, from its start to a saved provider."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from seed_agents.client import AgentsClient, Refusal, SeedAgentsError, ServerAddress
from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Unreachable
from seed_agents.protocol.records import ProviderConfig

_POLL_SECONDS = 0.5
# The server ends a login after ten minutes. This is for one that has stopped answering.
_GIVE_UP_SECONDS = 630


async def start_login(client: AgentsClient) -> a.LoginStartedReply:
    login = await client.send(a.StartProviderOAuth(provider_type="openai"))
    # It becomes a link on our page.
    if not ServerAddress.parse(login.auth_url).can_carry_secrets:
        raise Refusal("The server named a sign-in page that does not use HTTPS.")
    return login


async def finish_login(
    client: AgentsClient, login_id: str, name: str, is_wanted: Callable[[], Awaitable[bool]]
) -> bool:
    """Waits for the person's approval, then saves the provider. False if they gave up first."""
    deadline = time.monotonic() + _GIVE_UP_SECONDS
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        # Asked first, so that an approval counts even if the dialog is closed right after it.
        wanted = await is_wanted()
        if secret := await _secret_name(client, login_id):
            config = ProviderConfig(type="openai", auth_mode="subscription", secret_refs={"oauth": secret})
            await client.send(a.SetModelProvider(name=name, provider=config))
            return True
        if not wanted:
            with suppress(SeedAgentsError):
                await client.send(a.CancelProviderOAuth(login_id=login_id))
            return False
    raise Refusal("The sign-in was not finished in time.")


async def _secret_name(client: AgentsClient, login_id: str) -> str | None:
    try:
        login = await client.send(a.GetProviderOAuthStatus(login_id=login_id))
    except Unreachable:
        return None
    if login.status == "failed":
        raise Refusal(login.error or "The sign-in failed.")
    return login.secret_name
