"""Settings that the web process and the agents server share, read from `SEED_AGENTS_*` variables."""

import re
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
# What a Content-Security-Policy can name, which leaves out IPv6 addresses and underscores.
_ORIGIN = re.compile(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:\d+)?")


def _site_url(text: str) -> str:
    return str(HttpUrl(text.strip())).rstrip("/")


SiteUrl = Annotated[str, AfterValidator(_site_url)]


def origins_in(listed: str | list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """Each as a browser writes it: lower case, punycode, and no default port."""
    text = listed if isinstance(listed, str) else " ".join(listed)
    return tuple(dict.fromkeys(map(_origin, re.findall(r"[^\s,\"'\ufeff]+", text))))


def _origin(text: str) -> str:
    try:
        origin = _site_url(text)
    except ValidationError:
        origin = ""
    if _ORIGIN.fullmatch(origin):
        return origin
    if "@" in text:
        raise ValueError("an origin has no user name or password")
    if "*" in text:
        raise ValueError(f"{text} has a wildcard, and each site must be listed")
    if start := re.match(rf"{_ORIGIN.pattern}(?=[/?#])", origin):
        raise ValueError(f"an origin has no path, so write {start[0]}")
    raise ValueError(f"{text} is not an origin such as https://example.com or http://localhost:8000")


def tidy_word(word: str) -> str:
    return word.strip().lower()


def _postgres_url(text: str) -> str:
    # Many hosts hand out `postgres://`, which SQLAlchemy does not know.
    url = re.sub(r"^postgres(ql)?(\+\w+)?://", "postgresql+psycopg://", text.strip(), flags=re.IGNORECASE)
    if not is_postgres(url):
        raise ValueError("it must start with postgresql://")
    return url


PostgresUrl = Annotated[str, AfterValidator(_postgres_url)]


def is_postgres(url: str) -> bool:
    return url.startswith("postgresql+psycopg://")


@lru_cache(64)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def local_origin(bound_to: str, port: int) -> str:
    """Where this machine reaches a listener."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound_to, bound_to)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SEED_AGENTS_", env_ignore_empty=True, str_strip_whitespace=True, populate_by_name=True
    )

    host: str = "127.0.0.1"
    data_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Field(
        default_factory=lambda: user_data_path("seed-agents", appauthor=False)
    )
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    """The origin at which a proxy serves this process. With it, loopback counts as hosted."""
    database_url: PostgresUrl | None = None
    """The default is SQLite files in the data folder. Several processes can share a Postgres database."""
    log_format: Annotated[Literal["text", "json"], BeforeValidator(tidy_word)] = "text"
    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(tidy_word)] = "warning"
    drain_seconds: float | None = Field(default=None, ge=0)
    """How long a stopping server lets steps under way finish: by default 20, or none on loopback."""
    hm_server_url: SiteUrl = "https://hyper.media"
    """The Seed site to read from and publish to."""
    ipfs_server_url: SiteUrl | None = None
    """The gateway to fetch files from, if not that site."""
    guide_account: Annotated[str, Field(pattern=r"^z6Mk[1-9A-HJ-NP-Za-km-z]{44}$")] | None = None
    """The account that `hm://hyper.media/…` stands for, which has the Agent Guide. Unset, the site says."""
    allowed_hosts: str = ""
    """Private hosts that people may configure when not on loopback: `host` or `host:port`, with commas."""

    @property
    def seconds_to_drain(self) -> float:
        return (0 if self.on_loopback else 20) if self.drain_seconds is None else self.drain_seconds

    @property
    def account_file(self) -> Path:
        return self.data_dir / "account.hmkey.json"

    @property
    def site_origin_file(self) -> Path:
        """Names the site that last ran on loopback, for `seed-agents link`."""
        return self.data_dir / "web.origin"

    @property
    def postgres_marker(self) -> Path:
        """There while the folder's tables are in Postgres, so that stale SQLite files are not used."""
        return self.data_dir / "on-postgres"

    @property
    def on_loopback(self) -> bool:
        """Only this machine's own people can reach it. Otherwise it is hosted, and trusts nobody."""
        return is_loopback(self.host) and self.public_url is None

    def answers_to(self, host_header: str) -> bool:
        """Bound to loopback, only to its own names: any web page can point one of its own at 127.0.0.1."""
        if not is_loopback(self.host):
            return True
        if (parts := _HOST_HEADER.fullmatch(host_header)) is None:
            return False
        name = (parts["ipv6"] or parts["name"]).lower()
        return is_loopback(name) or name == urlsplit(self.public_url or "").hostname


class WebSettings(Settings):
    local_server_url: str | None = None
    """The embedded server, when this command started one."""
    server_urls: str = Field(default="", validation_alias="SEED_AGENT_SERVER_URL")
    """Other agents servers, separated by commas. The variable keeps the name that Seed's web app uses."""
    ollama_url: str = "http://localhost:11434"
    """Where to look for a running Ollama to offer as a provider for the embedded server."""
    vault_url: Annotated[SiteUrl, AfterValidator(lambda url: url.removesuffix("/vault"))] = (
        "https://hyper.media"
    )
    """The site whose `/vault` people can sign in with."""
    space: str = ""
    """A Seed space whose agents every visitor is offered: its account id, `hm://` address or URL."""
    embed_origins: Annotated[tuple[str, ...], NoDecode, BeforeValidator(origins_in)] = ()
    """The other sites that may show the panel, separated by commas or spaces."""
    guests_per_hour: Annotated[int, Field(ge=0)] = 1000
    """How many new guests those sites may bring, in all. 0 takes none."""

    @property
    def is_https(self) -> bool:
        return (self.public_url or "").startswith("https:")

    @property
    def takes_guests(self) -> bool:
        return bool(self.embed_origins and self.guests_per_hour)

    def may_frame(self, origin: str, host_header: str) -> bool:
        return origin in (*self.embed_origins, f"http://{host_header}", f"https://{host_header}")
