"""The operations that turn one state of a document into another."""

from collections.abc import Iterator
from typing import Any

from seed_agents.protocol.blocks import Annotation, Block, BlockNode
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.model import JsonMap

_TOP = ""
_LARGEST_INTEGER = 2**53 - 1


def walk(nodes: list[BlockNode]) -> Iterator[BlockNode]:
    """Every node, in reading order."""
    for node in nodes:
        yield node
        yield from walk(node.children)


def flat(block: Block) -> JsonMap:
    """As blobs have it, with the attributes beside the other fields."""
    marks = [_flat_annotation(each) for each in block.annotations]
    own = {"id": block.id, "type": block.type, "text": block.text, "link": block.link, "annotations": marks}
    return _flattened(block.attributes, own)


def flat_tree(nodes: list[BlockNode]) -> list[JsonMap]:
    return [flat(node.block) | {"children": flat_tree(node.children)} for node in nodes]


def content_ops(old: list[BlockNode], new: list[BlockNode]) -> list[JsonMap]:
    """Names only the blocks that differ, so that what others changed meanwhile merges."""
    before = {node.block.id: flat(node.block) for node in walk(old)}
    after: dict[str, JsonMap] = {}
    for node in walk(new):
        if node.block.id in after:
            raise Malformed(f"Two blocks have the id {node.block.id}. Keep it on one of them only.")
        after[node.block.id] = flat(node.block)
    ops: list[JsonMap] = [
        {"type": "ReplaceBlock", "block": block} for id_, block in after.items() if before.get(id_) != block
    ]
    old_order = _children(old)
    for parent, order in _children(new).items():
        if moved := _to_move(old_order.get(parent, []), order):
            ops.append({"type": "MoveBlocks", "parent": parent, "blocks": moved})
    if gone := [id_ for id_ in before if id_ not in after]:
        ops.append({"type": "DeleteBlocks", "blocks": gone})
    return ops


def metadata_ops(old: JsonMap, changes: JsonMap) -> list[JsonMap]:
    """Keys that `changes` leaves out stay as they are, at any depth. None removes one."""
    before = dict(_leaves(old))
    wanted: dict[tuple[str, ...], Any] = {}
    for key, value in _leaves(changes):
        if not isinstance(value, str | int | None) or (
            isinstance(value, int) and abs(value) > _LARGEST_INTEGER
        ):
            raise Malformed(
                f"Metadata holds text, whole numbers, true, false and maps of those, but {'.'.join(key)} is "
                f"{value!r:.60}. Write it as text."
            )
        wanted |= {inner: None for inner in before if inner[: len(key)] == key} | {key: value}
    attrs = [
        {"key": list(key), "value": value}
        for key, value in wanted.items()
        # The types are compared too, as 1 == True.
        if (type(value), value) != (type(before.get(key)), before.get(key))
    ]
    return [{"type": "SetAttributes", "attrs": attrs}] if attrs else []


def _flat_annotation(annotation: Annotation) -> JsonMap:
    own = {"type": annotation.type, "starts": annotation.starts, "ends": annotation.ends}
    return _flattened(annotation.attributes or {}, own | {"link": annotation.link})


def _flattened(attributes: JsonMap, own: JsonMap) -> JsonMap:
    kept = {name: value for name, value in attributes.items() if value is not None and name not in own}
    return kept | {name: value for name, value in own.items() if value}


def _children(nodes: list[BlockNode]) -> dict[str, list[str]]:
    lists = [(_TOP, nodes), *((node.block.id, node.children) for node in walk(nodes))]
    return {parent: [child.block.id for child in children] for parent, children in lists}


def _to_move(old: list[str], new: list[str]) -> list[str]:
    """A move puts blocks at the start of their parent, so the longest tail already in order can stay."""
    position = {id_: index for index, id_ in enumerate(old)}
    count, limit = len(new), len(old)
    while count and position.get(new[count - 1], limit) < limit:
        count -= 1
        limit = position[new[count]]
    return new[:count]


def _leaves(metadata: JsonMap, prefix: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in metadata.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*prefix, name))
        else:
            yield (*prefix, name), value
