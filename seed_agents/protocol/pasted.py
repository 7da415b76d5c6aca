"""Cleans provider settings as people paste them. `Malformed` says what is wrong without quoting a key."""

import re
import unicodedata
from ipaddress import ip_address
from urllib.parse import urlsplit

from seed_agents.protocol.errors import Malformed

MAX_LENGTH = 8192

_WRAPPING = " \t\r\n\"'`‘’“”<>,;"
_KEY_LABELS = re.compile(
    r"(?:(?:export +)?[A-Z0-9_]*_(?:KEY|TOKEN) *= *(?=[^=])|(?i:(?:authorization|x-api-key) *: *))?"
    r"""[ "']*(?i:bearer\s+)?"""
)
_ROUTE = re.compile(r"/(chat/completions|completions|responses|models)$", re.IGNORECASE)
_OLLAMA_ROUTE = re.compile(r"(/v1|/api(/chat|/generate|/tags)?)?$", re.IGNORECASE)
_NEVER_IN_URL = re.compile(r'[\s\\"<>`]')
_OLLAMA_PORT = 11434
_LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home.arpa")


def clean_api_key(pasted: str) -> str:
    """The bare key, out of a quoted value, a header or a line of a `.env` file. Empty if there is none."""
    key = _KEY_LABELS.sub("", unwrap(pasted, "API key"), count=1).strip(_WRAPPING)
    if not (key.isascii() and key.isprintable()):
        raise Malformed("The API key has a line break or an unusual character in it. Copy it again, whole.")
    return key


def clean_base_url(pasted: str, provider_type: str = "custom") -> str:
    """The URL that `/models` and `/chat/completions` are added to. Empty if there is none."""
    text = unwrap(pasted, "base URL")
    if not text:
        return ""
    try:
        url = urlsplit(text if "://" in text else f"//{text}")
        host, port = url.hostname, url.port
    except ValueError:
        url = host = port = None
    if not url or not host or url.scheme not in ("", "http", "https") or _NEVER_IN_URL.search(text):
        raise Malformed("The base URL is not a web address. It should look like http://localhost:8080/v1.")
    if "@" in url.netloc or url.query:
        raise Malformed("The base URL cannot hold a password or a ?query. Put a key in the API key field.")
    path = url.path
    while (shorter := _ROUTE.sub("", path).rstrip("/")) != path:
        path = shorter
    if provider_type == "ollama" or (port == _OLLAMA_PORT and not path):
        path = _OLLAMA_ROUTE.sub("/v1", path, count=1)
    scheme = url.scheme or usual_scheme(host, port)
    return f"{scheme}://{url.netloc.lower()}{path}"


def unwrap(pasted: str, what: str) -> str:
    if len(pasted) > MAX_LENGTH:
        raise Malformed(f"The {what} is longer than {MAX_LENGTH} characters.")
    # NFKC turns no-break spaces and full-width letters into plain ones; Cf is the invisible characters.
    visible = (each for each in unicodedata.normalize("NFKC", pasted) if unicodedata.category(each) != "Cf")
    return "".join(visible).strip(_WRAPPING)


def usual_scheme(host: str, port: int | None) -> str:
    return "http" if is_local_host(host) and port != 443 else "https"


def is_local_host(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_SUFFIXES)
