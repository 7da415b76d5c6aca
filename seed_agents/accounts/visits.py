"""The space that each tab was opened with. It is held in memory only."""

from dataclasses import dataclass, replace

from cachetools import LRUCache

_MOST_TABS = 20_000
_LONGEST_LINK = 2000


def clean_link(link: str) -> str:
    return link.strip()[:_LONGEST_LINK]


@dataclass(frozen=True)
class Visit:
    link: str = ""
    """Empty leaves the tab with the operator's space, if there is one."""
    agreed: frozenset[str] = frozenset()
    """The servers that the person has let this tab sign for."""


class Visits:
    def __init__(self) -> None:
        self._tabs = LRUCache[tuple[str, str], Visit](_MOST_TABS)

    def of(self, sign_in_id: str, tab: str) -> Visit:
        return self._tabs.get((sign_in_id, tab), Visit())

    def enter(self, sign_in_id: str, tab: str, link: str) -> None:
        self._tabs[sign_in_id, tab] = replace(self.of(sign_in_id, tab), link=clean_link(link))

    def agree(self, sign_in_id: str, tab: str, server_url: str) -> None:
        visit = self.of(sign_in_id, tab)
        self._tabs[sign_in_id, tab] = replace(visit, agreed=visit.agreed | {server_url})

    def with_server(self, sign_in_id: str, server_url: str) -> Visit:
        """That of a tab that has agreed to the server. A request for a file does not say whose it is."""
        tabs = [tab for owner, tab in self._tabs if owner == sign_in_id]
        visits = (self.of(sign_in_id, tab) for tab in tabs)
        return next((visit for visit in visits if visit.link and server_url in visit.agreed), Visit())
