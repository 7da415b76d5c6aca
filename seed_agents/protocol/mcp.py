"""An MCP server's name, address and credentials: what is valid, and how to get there from what is typed."""

import re
import unicodedata
from urllib.parse import urlsplit

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted import clean_api_key, is_local_host, unwrap, usual_scheme

LONGEST_NAME = 32
LONGEST_URL = 2048
LONGEST_HEADER = 4096
TRANSPORTS = ("http", "sse")
AUTHORIZATION = "Authorization"

_HEADER_NAME = r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,128}"
_WHOLE_HEADER = re.compile(r"""(?P<name>[A-Za-z][\w-]*)["']?:[ "']+(?P<value>.+)""", re.ASCII)
_SET_BY_THE_TRANSPORT = re.compile(
    "accept(-encoding)?|connection|content-(length|type)|host|last-event-id|mcp-.*|transfer-encoding"
)
_USUAL_LABELS = ("www", "mcp", "api")


def valid_name(typed: str) -> str:
    """The nearest name that a server takes. Empty if `typed` has no Latin letter or digit."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", typed.casefold()))
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,31}", unaccented):
        return unaccented
    return "-".join(re.findall("[a-z0-9][a-z0-9_]*", unaccented))[:LONGEST_NAME].rstrip("-")


def name_from(url: str) -> str:
    """`https://mcp.linear.app/sse` suggests `linear`."""
    host = urlsplit(url).hostname or ""
    if re.fullmatch(r"[\d.]+|.*:.*|localhost", host):
        return "local" if is_local_host(host) else "server"
    labels = host.split(".")
    return (
        valid_name(next((each for each in labels[:-1] if each not in _USUAL_LABELS), labels[0])) or "server"
    )


def clean_url(pasted: str) -> str:
    """Keeps the path and query as they are: servers tell `/mcp` from `/mcp/`, and some take a key there."""
    text = unwrap(pasted, "URL")
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        host, port = url.hostname, url.port
    except ValueError:
        url = host = port = None
    if not url or not host or url.scheme not in ("", "http", "https") or re.search(r'[\x00-\x20\\"<>]', text):
        raise Malformed(
            "Enter the server's web address, such as https://mcp.example.com/mcp. "
            "A server that is started by a command, such as npx, cannot be added."
        )
    if "@" in url.netloc:
        raise Malformed("The URL cannot hold a user name or password. Give those as the Authorization value.")
    if len(text.encode()) > LONGEST_URL:
        raise Malformed(f"The URL is longer than {LONGEST_URL} bytes.")
    scheme = url.scheme or usual_scheme(host, port)
    return url._replace(scheme=scheme, netloc=url.netloc.lower(), fragment="").geturl()


def clean_header(name: str, pasted: str) -> tuple[str, str]:
    """A header's name and value, out of a bare token, a value or a whole header line. The value may be ""."""
    name, value = unwrap(name, "header name").rstrip(": ") or AUTHORIZATION, unwrap(pasted, "value")
    if whole := _WHOLE_HEADER.fullmatch(value):
        name, value = whole["name"], whole["value"]
    if name.lower() == AUTHORIZATION.lower():
        name, token = AUTHORIZATION, clean_api_key(value)
        # With a space in it, it names a scheme of its own, such as Basic.
        value = f"Bearer {token}" if token and " " not in token else token
    check_header(name, value)
    return name, value


def check_header(name: str, value: str) -> None:
    """The message never quotes the value."""
    if not re.fullmatch(_HEADER_NAME, name):
        raise Malformed("A header's name has only letters, digits and hyphens, as X-API-Key does.")
    if _SET_BY_THE_TRANSPORT.fullmatch(name.lower()):
        raise Malformed(f"The {name} header is part of the protocol, and cannot be set.")
    if len(value) > LONGEST_HEADER:
        raise Malformed(f"The value of {name} is longer than {LONGEST_HEADER} characters.")
    if not (value.isascii() and value.isprintable()):
        raise Malformed(f"The value of {name} has a line break or an unusual character. Copy it again.")


def secret_name(server: str, header: str) -> str:
    return f"mcp-{server}-{header.lower()}"
