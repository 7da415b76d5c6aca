"""The rows that step between a chat and its forks, where their logs part."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from seed_agents.protocol.actions import Parting
from seed_agents.state.transcript.links import Links
from seed_agents.state.transcript.log import Log
from seed_agents_ui.rows import Row, Versions

_KIND = "versions"
_PAST_THE_EVENT = 0.4
"""Below a run's card, and above the next reply."""


def place(log: Log, partings: Sequence[Parting]) -> None:
    """No row is ever taken from a log, so one whose other versions are gone is left empty."""
    emptied = {key: replace(row, versions=None) for key, row in log.rows.items() if row.kind == _KIND}
    for row in (emptied | {row.key: row for row in _rows(log, partings)}).values():
        log.put(row)


def _rows(log: Log, partings: Sequence[Parting]) -> Iterator[Row]:
    first, links = log.events[0].seq if log.events else 1, log.scene.links
    for parting in partings:
        is_loaded = parting.after_seq >= first or first == 1
        if is_loaded and links.session_id in parting.session_ids:
            # The same in every version, so that a link to it lands on the row that it was followed from.
            key = f"{_KIND}-{parting.after_seq}"
            versions = _versions(parting.session_ids, key, links)
            yield Row(_KIND, key=key, order=parting.after_seq + _PAST_THE_EVENT, versions=versions)


def _versions(session_ids: Sequence[str], key: str, links: Links) -> Versions:
    def href(index: int) -> str:
        return links.event(key, session_ids[index]) if 0 <= index < len(session_ids) else ""

    own = session_ids.index(links.session_id)
    return Versions(own + 1, len(session_ids), href(own - 1), href(own + 1))
