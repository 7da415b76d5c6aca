"""What an agent may use beyond the verbs, which are always on."""

from collections.abc import Iterable

GRANTS = ("search", "web_search", "execute", "publish", "query", "attributes")
WITH_SEARCH = ("query", "attributes")
"""They have no switch of their own, so on our server `search` brings them along."""

_RENAMED = {
    "execute_code": "execute",
    **dict.fromkeys(("write", "memory_publish_document", "ipfs_write", "attachment_to_ipfs"), "publish"),
}


def grants_of(stored: Iterable[str] | None) -> frozenset[str]:
    """What a definition's `tools` grants. Absent means everything; names that grant nothing are dropped."""
    if stored is None:
        return frozenset(GRANTS)
    return frozenset(_RENAMED.get(name, name) for name in map(str.strip, stored)).intersection(GRANTS)
