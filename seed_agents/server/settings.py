"""The agents server's settings, read from `SEED_AGENTS_*` variables."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, model_validator
from pydantic_settings import NoDecode

from seed_agents.protocol.ids import clean_account_id
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.server.sandbox.sandbox import Backend
from seed_agents.settings import Settings, SiteUrl, is_loopback, origins_in, tidy_word

_PROJECT_FOLDER = re.compile(r"(?:(?P<account>z\w+)\s*=\s*)?(?P<path>.+)")
EVERYONE = "everyone"
Number = TypeVar("Number", int, float)


def _accounts_in(listed: str | tuple[str, ...]) -> tuple[str, ...]:
    words = re.findall(r"[^\s,\"'\ufeff]+", listed) if isinstance(listed, str) else listed
    return tuple(EVERYONE if word.lower() == EVERYONE else clean_account_id(word) for word in words)


def _backend_named(word: str) -> str:
    return "off" if tidy_word(word) in ("", "none") else tidy_word(word)


def _unnamed_backend() -> Literal["auto", "off"]:
    """Any other variable that is empty counts as unset. This one turns code off, as on Seed's server."""
    return "off" if os.environ.get("SEED_AGENTS_EXEC_BACKEND") == "" else "auto"


class ServerSettings(Settings):
    admit: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_accounts_in)] = ()
    """The accounts that may own things here, or `everyone`, which is the default only on loopback."""
    allowed_origins: Annotated[tuple[str, ...], NoDecode, BeforeValidator(origins_in)] = ()
    """Sites whose pages may call a server on loopback."""
    requests_per_second: float | None = Field(default=None, ge=0)
    """For each account. This and the next two have no default on loopback, and 0 lifts them."""
    sockets_per_account: int | None = Field(default=None, ge=0)
    storage_mib: int | None = Field(default=None, ge=0)
    max_sockets: int = Field(default=10_000, ge=1)
    allowed_web_hosts: str = ""
    """Private hosts that agents may read and download from, in the form of `allowed_hosts`."""
    web_search: bool = True
    searxng_url: str | None = None
    """Without it, searches go to public engines through ddgs."""
    max_tool_rounds: int = Field(default=2000, ge=1)
    """How many model requests a run and its children make before they pause for a person."""
    max_run_tokens: int = Field(default=5_000_000, ge=1)
    """How many tokens they use before they do."""
    exec_backend: Annotated[Backend, BeforeValidator(_backend_named)] = Field(
        default_factory=_unnamed_backend
    )
    exec_allow_network: bool = False
    exec_memory_mib: int = Field(default=1024, ge=64)
    exec_at_once: int = Field(default=8, ge=1)
    activity_poll_interval_ms: int = Field(default=5000, ge=50)
    session_title_generation: bool = True
    model_retries: int = Field(default=3, ge=0)
    subscription_auth: bool | None = None
    """Whether to offer Sign in with ChatGPT. It is meant for local apps, so by default only on loopback."""
    chatgpt_auth_url: str = "https://auth.openai.com"
    chatgpt_api_url: str = PROVIDER_TYPES["openai"].base_url
    chatgpt_callback_port: int = Field(default=1455, ge=1, le=65535)
    chatgpt_login_seconds: float = Field(default=600, gt=0)
    telegram_api_url: SiteUrl = "https://api.telegram.org"
    discord_api_url: SiteUrl = "https://discord.com/api/v10"
    slack_api_url: SiteUrl = "https://slack.com/api"
    kakao_api_url: SiteUrl = "https://bot-api.kakao.com"
    project_folders: str = ""
    """Folders to offer as projects, with commas: `account=path` or, on loopback, a `path` for everyone."""

    @model_validator(mode="after")
    def _check_project_folders(self) -> Self:
        for account, folder in self.registered_projects:
            if not folder.is_dir():
                raise ValueError(f"SEED_AGENTS_PROJECT_FOLDERS names {folder}, which is not a folder")
            if account is None and not self.on_loopback:
                raise ValueError(f"SEED_AGENTS_PROJECT_FOLDERS must say whose {folder} is, as account=path")
        return self

    @property
    def registered_projects(self) -> list[tuple[str | None, Path]]:
        entries = (_PROJECT_FOLDER.fullmatch(each.strip()) for each in self.project_folders.split(","))
        return [(each["account"], Path(each["path"]).expanduser().resolve()) for each in entries if each]

    @property
    def offers_chatgpt(self) -> bool:
        return self.on_loopback if self.subscription_auth is None else self.subscription_auth

    @property
    def request_rate(self) -> float | None:
        return self._limit(self.requests_per_second, 100)

    @property
    def sockets_each(self) -> int | None:
        return self._limit(self.sockets_per_account, 500)

    @property
    def storage_bytes(self) -> int | None:
        mebibytes = self._limit(self.storage_mib, 10_240)
        return mebibytes and mebibytes << 20

    def _limit(self, chosen: Number | None, when_hosted: Number) -> Number | None:
        return (when_hosted if chosen is None and not self.on_loopback else chosen) or None

    def serves_pages_of(self, origin: str) -> bool:
        """On loopback every account is admitted, so any page that could call could make one and run code."""
        if not self.on_loopback or origin in self.allowed_origins:
            return True
        try:
            return is_loopback(urlsplit(origin).hostname or "")
        except ValueError:
            return False

    @property
    def server_dir(self) -> Path:
        return self.data_dir / "server"

    @property
    def credentials_file(self) -> Path:
        return self.server_dir / "credentials.json"
