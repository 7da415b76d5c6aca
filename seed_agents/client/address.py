"""Where a server's routes are, given its URL as a person would paste it."""

import re
from dataclasses import dataclass
from urllib.parse import quote

import httpx2

from seed_agents.protocol.errors import Malformed
from seed_agents.settings import is_loopback

# A Seed site mounts the API under one of these, without the `/api` and `/agents` steps.
_SITE_MOUNTS = ("/hm/api/agents", "/hm/api/apps")
MAX_URL_CHARACTERS = 2048
_LOCALHOST = re.compile(r"^(https?://)localhost(?=[:/]|$)")


@dataclass(frozen=True, slots=True)
class ServerAddress:
    url: str
    """The base URL. Two spellings of one server give the same text."""

    @classmethod
    def parse(cls, text: str) -> "ServerAddress":
        problem = Malformed("A server's address is a URL that starts with http:// or https://.")
        try:
            url = httpx2.URL(text.strip())
            host = url.host
        except (httpx2.InvalidURL, UnicodeError):
            raise problem from None
        if url.scheme not in ("http", "https") or not host:
            raise problem
        if url.userinfo:
            raise Malformed("A server's address cannot hold a user name or password.")
        path = url.raw_path.decode().partition("?")[0].rstrip("/")
        base = f"{url.scheme}://{url.netloc.decode()}{'' if path == '/agents' else path}"
        # Measured once escaped, which can make it too long for httpx2 to read again.
        if len(base) > MAX_URL_CHARACTERS:
            raise Malformed(f"A server's address can have at most {MAX_URL_CHARACTERS:,} characters.")
        return cls(base)

    def is_same_as(self, other: "ServerAddress") -> bool:
        """People write this machine's address in two ways."""
        mine, theirs = (_LOCALHOST.sub(r"\g<1>127.0.0.1", each.url) for each in (self, other))
        return mine == theirs

    @property
    def name(self) -> str:
        return self.url.partition("://")[2]

    @property
    def host_and_port(self) -> tuple[str, int]:
        url = httpx2.URL(self.url)
        return url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)

    @property
    def is_local(self) -> bool:
        return is_loopback(httpx2.URL(self.url).host)

    @property
    def can_carry_secrets(self) -> bool:
        return self.url.startswith("https:") or self.is_local

    @property
    def why_no_secrets(self) -> str:
        return f"{self.name} uses plain HTTP, where others could read a key. Use its https address."

    @property
    def message_url(self) -> str:
        return self._route("/api", "/message")

    @property
    def health_url(self) -> str:
        return self._route("/agents/api", "/health")

    @property
    def socket_url(self) -> str:
        return "ws" + self._route("/agents", "/ws").removeprefix("http")

    def webhook_url(self, trigger_id: str, secret: str) -> str:
        return self._route("/agents/api", f"/webhooks/{quote(trigger_id, safe='')}/{quote(secret, safe='')}")

    def _route(self, prefix: str, name: str) -> str:
        return self.url + ("" if self.url.endswith(_SITE_MOUNTS) else prefix) + name
