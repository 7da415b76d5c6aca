"""Which blocks of one tree are those of another, where no id says so."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from seed_agents.protocol.blocks import BlockNode

_TABLE_PARTS = ("Table", "TableColumn", "TableRow")
_NEARBY = 20
_ALIKE = 0.3

_Key = tuple[str, str]
"""A kind of block, which no edit changes, and its words."""


def take_ids(nodes: list[BlockNode], earlier: list[BlockNode]) -> None:
    """Give each of `nodes` the id of the earlier block that it is, or is an edit of."""
    new, old = list(_keyed(nodes)), list(_keyed(earlier))
    shared = {node.block.id for node, _ in new} & {node.block.id for node, _ in old}
    pairs = _pair(
        *([("id", n.block.id) if n.block.id in shared else key for n, key in each] for each in (new, old))
    )
    renamed = {new[one][0].block.id: old[other][0].block.id for one, other in pairs.items()}
    cells = {
        (row.block.id, str(cell.block.attributes.get("columnId"))): cell.block.id
        for row, (kind, _) in old
        if kind == "TableRow"
        for cell in row.children
    }
    for node, (kind, _) in new:
        node.block.id = renamed.get(node.block.id, node.block.id)
        for cell in node.children if kind == "TableRow" else ():
            column = str(cell.block.attributes.get("columnId"))
            cell.block.attributes["columnId"] = column = renamed.get(column, column)
            cell.block.id = cells.get((node.block.id, column), cell.block.id)


def _keyed(nodes: Sequence[BlockNode]) -> Iterator[tuple[BlockNode, _Key]]:
    """In reading order, without cells, which go by their row and column."""
    first_row = next((node.children for node in nodes if node.block.type == "TableRow"), [])
    titles = {str(cell.block.attributes.get("columnId")): cell.block.text for cell in first_row}
    for node in nodes:
        block = node.block
        if block.type == "TableRow":
            yield node, (block.type, " | ".join(cell.block.text for cell in node.children))
            continue
        if block.type in _TABLE_PARTS:
            yield node, (block.type, titles.get(block.id, ""))
        elif words := block.text.strip() or block.attributes.get("name") or block.link:
            yield node, ("", str(words))
        else:
            yield node, (f"{block.type} {bool(node.children)}", "")
        yield from _keyed(node.children)


def _pair(new: list[_Key], old: list[_Key]) -> dict[int, int]:
    """Blocks that stayed, then those that moved, then those that were edited where they stood."""
    steps = SequenceMatcher(None, new, old).get_opcodes()
    pairs = {a + n: b + n for tag, a, end, b, _ in steps if tag == "equal" for n in range(end - a)}
    taken = set(pairs.values())
    unclaimed = defaultdict[_Key, deque[int]](deque)
    for index, key in enumerate(old):
        if index not in taken and key[1]:
            unclaimed[key].append(index)
    for index, key in enumerate(new):
        if index not in pairs and unclaimed[key]:
            pairs[index] = unclaimed[key].popleft()
    taken = set(pairs.values())
    for _, start, end, old_start, old_end in steps:
        edited = [i for i in range(start, end) if i not in pairs and new[i][0] != "id"]
        gone = [i for i in range(old_start, old_end) if i not in taken and old[i][0] != "id"]
        if [new[i][0] for i in edited] == [old[i][0] for i in gone]:
            pairs |= zip(edited, gone, strict=True)
            continue
        for index in edited:
            likeness, best = max(
                ((_likeness(new[index], old[i]), -i) for i in gone[:_NEARBY]), default=(0, 0)
            )
            if likeness >= _ALIKE:
                pairs[index] = -best
                gone.remove(-best)
    return pairs


def _likeness(one: _Key, other: _Key) -> float:
    first, second = set(one[1].split()), set(other[1].split())
    if one[0] != other[0]:
        return 0
    return len(first & second) / len(first | second) if first or second else 1
