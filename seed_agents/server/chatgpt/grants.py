"""OpenAI's token endpoint.

pydantic-ai's own exchange dials a fixed address outside our guarded transport, and its refresh loses the
rotated token if the request that set it off is cancelled.
"""

import json
import time
from base64 import urlsafe_b64decode
from contextlib import suppress
from typing import Any

import httpx2
from pydantic import BaseModel, ConfigDict, Field

from seed_agents import net
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.server.models import ModelFailure

ISSUER = "https://auth.openai.com"

_PLAN_SCOPE = "chatgpt.tokens.use.direct"
_TIMEOUT_SECONDS = 30
_CLOCK_SKEW_SECONDS = 60
_FINAL_ERRORS = (
    "invalid_client",
    "invalid_grant",
    "invalid_refresh_token",
    "token_expired",
    "refresh_token_expired",
    "refresh_token_invalidated",
    "refresh_token_reused",
)


class GrantRefused(ModelFailure):
    """Only a new sign-in will help."""


class Tokens(BaseModel):
    model_config = ConfigDict(frozen=True)

    client_id: str
    """The registration that OpenAI made for this ChatGPT account at its first sign-in."""
    access_token: str = Field(default="", repr=False)
    refresh_token: str = Field(default="", repr=False)
    """Good for one use. Empty once OpenAI has refused it."""
    expires_at: float = 0


class _Granted(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    refresh_token: str = Field(min_length=1)
    expires_in: float = 3600
    id_token: str = ""
    scope: str | None = None

    def tokens(self, client_id: str) -> Tokens:
        if self.scope is not None and _PLAN_SCOPE not in self.scope.split():
            raise GrantRefused(
                "You signed in, but did not let this app use your ChatGPT plan. Try again, and allow it."
            )
        return Tokens(
            client_id=client_id,
            access_token=self.access_token,
            refresh_token=self.refresh_token,
            expires_at=time.time() + self.expires_in,
        )


class Grants:
    """Its methods raise a `ModelFailure`, which never quotes OpenAI's answer, as that may hold a token."""

    def __init__(self, auth_url: str, policy: net.Policy) -> None:
        self._url = f"{auth_url}/api/accounts/oauth/token"
        self._policy = policy

    async def exchange(self, client_id: str, nonce: str, **proof: str) -> Tokens:
        granted = await self._request(grant_type="authorization_code", client_id=client_id, **proof)
        if not _answers_this_attempt(granted.id_token, client_id, nonce):
            raise GrantRefused("OpenAI's answer does not belong to this sign-in. Try again.")
        return granted.tokens(client_id)

    async def refresh(self, old: Tokens) -> Tokens:
        granted = await self._request(
            grant_type="refresh_token", client_id=old.client_id, refresh_token=old.refresh_token
        )
        return granted.tokens(old.client_id)

    async def _request(self, **form: str) -> _Granted:
        try:
            async with net.http_client(self._policy, timeout=_TIMEOUT_SECONDS) as http:
                response = await http.post(
                    self._url, data=form | {"resource": PROVIDER_TYPES["openai"].base_url}
                )
        except (httpx2.HTTPError, net.AddressError):
            message = "Could not reach OpenAI's sign-in service. Check the server's network connection."
            raise ModelFailure(message, True) from None
        with suppress(ValueError, LookupError, TypeError):
            if response.is_success:
                return _Granted.model_validate_json(response.content)
            error = response.json()["error"]
            if (code := error["code"] if isinstance(error, dict) else error) in _FINAL_ERRORS:
                raise GrantRefused(f"OpenAI refused the sign-in ({code}). Try again.")
        message = f"OpenAI's sign-in service failed (HTTP {response.status_code}). Try again shortly."
        raise ModelFailure(message, True)


def _answers_this_attempt(id_token: str, client_id: str, nonce: str) -> bool:
    """OpenID Connect lets TLS stand for the signature of a token that comes straight from its issuer."""
    with suppress(ValueError, LookupError, TypeError):
        claims: Any = json.loads(urlsafe_b64decode(id_token.split(".")[1] + "=="))
        audience = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
        is_current = claims["exp"] + _CLOCK_SKEW_SECONDS > time.time()
        return is_current and client_id in audience and (claims["iss"], claims["nonce"]) == (ISSUER, nonce)
    return False
