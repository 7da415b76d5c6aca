"""The agents server's settings, read from `SEED_AGENTS_*` variables."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.settings import Settings, tidy_word


class ServerSettings(Settings):
    port: int = 3050
    allowed_web_hosts: str = ""
    """Private hosts that agents may read and download from, in the form of `allowed_hosts`."""
    web_search: bool = True
    searxng_url: str | None = None
    """Without it, searches go to public engines through ddgs."""
    max_tool_rounds: int = Field(default=2000, ge=1)
    """How many model requests a run and its children make before they pause for a person."""
    max_run_tokens: int = Field(default=5_000_000, ge=1)
    """How many tokens they use before they do."""
    exec_backend: Annotated[Literal["auto", "monty", "off"], BeforeValidator(tidy_word)] = "auto"
    exec_allow_network: bool = False
    exec_memory_mib: int = Field(default=1024, ge=64)
    exec_at_once: int = Field(default=8, ge=1)
    activity_poll_seconds: float = Field(default=5, ge=0.05)
    model_retries: int = Field(default=3, ge=0)
    subscription_auth: bool | None = None
    """Whether to offer Sign in with ChatGPT. It is meant for local apps, so by default only on loopback."""
    chatgpt_auth_url: str = "https://auth.openai.com"
    chatgpt_api_url: str = PROVIDER_TYPES["openai"].base_url
    chatgpt_callback_port: int = Field(default=1455, ge=1, le=65535)
    chatgpt_login_seconds: float = Field(default=600, gt=0)

    @property
    def offers_chatgpt(self) -> bool:
        return self.on_loopback if self.subscription_auth is None else self.subscription_auth

    @property
    def server_dir(self) -> Path:
        return self.data_dir / "server"
