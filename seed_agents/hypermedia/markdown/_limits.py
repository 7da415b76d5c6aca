"""Bounds that keep both conversions linear in the size of their input."""

from collections.abc import Sequence

from seed_agents.protocol.blocks import BlockNode
from seed_agents.protocol.errors import Malformed

MAX_DEPTH = 24
MAX_COLUMNS = 100


class MarkdownLimitError(Malformed):
    """The text is nested too deeply or has too wide a table. The message is fit to show to its author."""


def check_depth(nodes: Sequence[BlockNode]) -> None:
    for _ in range(MAX_DEPTH):
        nodes = [child for node in nodes for child in node.children]
    if nodes:
        raise MarkdownLimitError(f"Headings, lists and quotes can be nested at most {MAX_DEPTH} levels deep.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise MarkdownLimitError(f"A table can have at most {MAX_COLUMNS} columns; this one has {count}.")
