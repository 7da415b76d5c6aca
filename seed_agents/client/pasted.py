"""A server's address, out of whatever a person pasted."""

import re
from urllib.parse import SplitResult, parse_qs, urlsplit

from seed_agents.client.address import ServerAddress
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted import unwrap, usual_scheme

_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}
_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-f.]*:[0-9a-f:.]+")
_PAGE = re.compile(r"/hm/agents(/|$)")
_SITE_MOUNT = re.compile(r".*?/hm/api/(agents|apps)(?=/|$)")
_ROUTE = re.compile(r"(/agents)?(/api(/health|/message)?|/health|/ws)?$", re.IGNORECASE)


def pasted_address(pasted: str) -> ServerAddress:
    """Takes a bare host, the URL of any of a server's routes, or a link to a page about its agents."""
    url = _split(unwrap(pasted, "address"))
    if _PAGE.search(url.path):
        query = parse_qs(url.query)
        if not (named := query.get("server") or query.get("url")):
            raise Malformed("That page names no server. Paste the link of an agent or a chat on it.")
        url = _split(named[0])
    path = url.path.rstrip("/")
    base = mount[0] if (mount := _SITE_MOUNT.match(path)) else _ROUTE.sub("", path, count=1)
    return ServerAddress.parse(f"{url.scheme}://{url.netloc}{base}")


def pasted_origin(pasted: str) -> str:
    """The scheme, host and port alone."""
    url = _split(unwrap(pasted, "address"))
    return f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}"


def _split(text: str) -> SplitResult:
    problem = Malformed("That is not a server's address. It should look like agents.example.org.")
    try:
        url = urlsplit(text if "://" in text else f"//{text.removeprefix('//')}")
        host, port = url.hostname or "", url.port
    except ValueError:
        raise problem from None
    scheme = _SCHEMES.get(url.scheme or usual_scheme(host, port))
    if not scheme or not _HOST.fullmatch(host) or len(text.split()) > 1:
        raise problem
    return url._replace(scheme=scheme)
