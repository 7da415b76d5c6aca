"""Memory paths and URLs as people type and paste them."""

import re
from urllib.parse import unquote

from httpx2 import URL, InvalidURL

from seed_agents.protocol.errors import Malformed

_ROOT = re.compile(r"^~/memory(/|$)", re.IGNORECASE)


def linked_path(text: str) -> str:
    """A link names a file exactly, spaces and all."""
    return "/".join(part for part in _ROOT.sub("", text).split("/") if part not in ("", "."))


def typed_path(text: str) -> str:
    path = _tidied(text)
    if not path or path.endswith("/"):
        raise Malformed("End the path with a file name, as in notes/ideas.md.")
    return path


def typed_url(text: str) -> URL:
    text = text.strip().strip("<>")
    try:
        url = URL(text if "://" in text else f"https://{text}")
    except InvalidURL:
        url = URL()
    if url.scheme not in ("http", "https") or not url.raw_host or b"%" in url.raw_host:
        raise Malformed("Enter a web address that starts with https:// or http://.")
    return url


def download_path(url: URL, text: str) -> str:
    """It is settled here, not by the server, so that any server can be asked whether the name is taken."""
    path = _tidied(text) or "downloads/"
    if not path.endswith("/"):
        return path
    last = url.raw_path.decode().partition("?")[0].rstrip("/").rpartition("/")[2]
    name = unquote(last).replace("/", "%2F").replace("\\", "%5C")
    return path + (name if name.strip(". ") else url.host)


def _tidied(text: str) -> str:
    """A folder keeps its final slash."""
    text = "/".join(part.strip() for part in text.replace("\\", "/").split("/"))
    path = linked_path(text)
    return f"{path}/" if path and text.endswith("/") else path
