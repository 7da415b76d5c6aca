"""What it takes to reach one MCP server, and how that fails."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import Row

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.mcp import check_header
from seed_agents.server.store.database import Transaction
from seed_agents.server.store.named import secrets
from seed_agents.server.store.vault import Vault

LONGEST_MESSAGE = 4000
_SHORTEST_SECRET = 8


class McpFailure(Exception):
    """Its message is for people and models, and holds no secret."""


class CannotConnect(McpFailure):
    """Nothing was asked of the server."""


class SessionExpired(McpFailure):
    """The server turned the request away, so it can be sent again in a new session."""


@dataclass(frozen=True)
class Target:
    url: str = field(repr=False)
    transport: str | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    def scrubbed(self, text: str) -> str:
        """Servers quote what they were sent in their errors, which everyone in a chat can read."""
        url = urlsplit(self.url)
        values = [value for _, value in self.headers]
        tokens = [value.split()[-1] for value in values if value]
        in_url = [url.query, *(value for _, value in parse_qsl(url.query))]
        hidden = [*tokens, *(each for each in (*values, *in_url) if len(each) >= _SHORTEST_SECRET)]
        for secret in sorted(hidden, key=len, reverse=True):
            text = text.replace(secret, "[hidden]") if len(secret) > 3 else text
        return text[:LONGEST_MESSAGE]


def target_of(tx: Transaction, vault: Vault, server: Row) -> Target:
    """Raises `CannotConnect`."""
    headers = dict(server.config["headers"])
    for header, name in server.config["secretRefs"].items():
        secret = secrets.find(tx, server.account, name)
        if (value := secret and vault.open(server.account, name, secret.sealed)) is None:
            raise CannotConnect(f"The saved {header} value is missing or unreadable. Enter it again.")
        headers[header] = value.decode("utf-8-sig", errors="replace").strip()
        try:
            check_header(header, headers[header])
        except Malformed as fault:
            raise CannotConnect(str(fault)) from None
    return Target(server.config["url"], server.config.get("transport"), tuple(headers.items()))
