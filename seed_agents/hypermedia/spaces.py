"""What a space's home document says about its agents."""

from dataclasses import dataclass

import httpx2

from seed_agents.hypermedia.records import Document
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.ids import HmId, clean_name, is_account_id
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.pasted import unwrap

_SERVER, _AGENTS = "agentServerUrl", "spaceAgents"
_LONGEST_ID = 200


@dataclass(frozen=True)
class Space:
    account: str
    name: str = ""
    server_url: str = ""
    agent_ids: tuple[str, ...] = ()
    """The first is the default."""

    @classmethod
    def of(cls, home: Document) -> "Space":
        url = home.metadata.get(_SERVER)
        # Metadata has no lists, so the order is a number for each id, and removing one leaves a null.
        places = [
            (place, agent_id)
            for agent_id, place in _listed(home).items()
            if type(place) in (int, float) and 0 < len(agent_id) <= _LONGEST_ID
        ]
        agent_ids = tuple(agent_id for _, agent_id in sorted(places))
        return cls(
            home.account, clean_name(home.name), url.strip() if isinstance(url, str) else "", agent_ids
        )


def listing(home: Document, server_url: str, agent_ids: list[str]) -> JsonMap:
    """The changes to `home`'s metadata after which it lists exactly these agents, numbered from 0."""
    places = dict.fromkeys(_listed(home)) | {agent_id: place for place, agent_id in enumerate(agent_ids)}
    return {_SERVER: server_url, _AGENTS: places}


def home_of(pasted: str) -> HmId:
    """The home document of the space that an account id, an `hm://` address or a page's URL is in."""
    text = unwrap(pasted, "space's address")
    if is_account_id(text):
        return HmId(text)
    if "://" not in text:
        text = f"hm://{text}" if text.startswith("z6Mk") else f"https://{text}"
    if found := HmId.find(text):
        return HmId(found.account)
    try:
        url = httpx2.URL(text)
        # A gateway's link with a mistyped account must not be taken for the gateway's own space.
        if url.scheme in ("http", "https") and "." in url.host and not url.path.startswith("/hm/z"):
            return HmId(url.raw_host.decode())
    except (httpx2.InvalidURL, UnicodeError):
        pass
    raise Malformed("A space is named by its account id, an hm:// address, or the URL of one of its pages.")


def _listed(home: Document) -> JsonMap:
    return listed if isinstance(listed := home.metadata.get(_AGENTS), dict) else {}
