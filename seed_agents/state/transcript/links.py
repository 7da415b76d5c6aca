"""Where the things that a session mentions lead. Each gives "" for what leads nowhere."""

from dataclasses import dataclass
from urllib.parse import urlencode

from httpx2 import URL, InvalidURL

from seed_agents.state import file_urls, routes

MEMORY = "~/memory/"
_SCHEMES = ("https://", "http://", "hm://", "ipfs://")
_LONGEST_URL = 4096


@dataclass(frozen=True)
class Links:
    server_url: str = ""
    agent_id: str = ""
    session_id: str = ""

    def session(self, session_id: str) -> str:
        return routes.session_url(self.server_url, session_id[:256], self.agent_id) if session_id else ""

    def event(self, event_id: str, session_id: str = "") -> str:
        return f"{self.session(session_id or self.session_id)}#{urlencode({'event': event_id})}"

    def event_download(self, seq: int) -> str:
        return file_urls.event_url(self.server_url, self.session_id, seq)

    def attachment(self, attachment_id: str) -> str:
        return file_urls.attachment_url(self.server_url, self.session_id, attachment_id)

    def memory(self, path: str) -> str:
        file = path[:_LONGEST_URL].strip("/")
        return routes.agent_url(self.server_url, self.agent_id, tab="memory", file=file)

    def outside(self, url: str) -> str:
        """A model or a web page wrote `url`, so it may not run a script or point into this site."""
        return url if url[:8].lower().startswith(_SCHEMES) and len(url) <= _LONGEST_URL else ""

    def address(self, address: str) -> str:
        """For an address that `read` or `write` takes."""
        if address.startswith(MEMORY):
            return self.memory(address.removeprefix(MEMORY))
        if address.startswith("thread:"):
            return self.session(address.removeprefix("thread:"))
        return self.outside(address)


def host_of(url: str) -> str:
    """In its ASCII form, which letters of another script cannot imitate."""
    try:
        return URL(url).raw_host.decode()
    except InvalidURL:
        return ""
