"""Applying an edit made in markdown to the blocks that the markdown was written from.

Three trees are compared: the old one, what its markdown reads as, and what the edited markdown reads as.
Where the last two agree, nobody changed anything, and the old tree has the say.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seed_agents.protocol.blocks import Block, BlockNode

from ._match import take_ids
from ._merge import merge
from ._read import to_blocks
from ._write import to_markdown

_TOP = ""
_OF_NESTING = ("childrenType", "marker", "number", "level", "columnId")


@dataclass(frozen=True)
class _Place:
    block: Block
    parent: str
    children: list[str]


def revise(old: list[BlockNode], markdown: str, *, ids: bool = False) -> list[BlockNode]:
    """The blocks that `markdown` spells, with the ids of `old` and all that markdown cannot show of it.

    With `ids`, comments name blocks as in `to_blocks`. Blocks without one are recognised by their text.
    """
    new = to_blocks(markdown, ids=ids)
    if not old:
        return new
    shown = to_blocks(to_markdown(old, ids=True), ids=True)
    take_ids(shown, old)
    if _places(new).keys().isdisjoint(_places(old)):
        named, shown = shown, to_blocks(to_markdown(old))
        take_ids(shown, named)
    take_ids(new, shown)
    if new == shown:
        return old
    revision = _Revision(old, shown, new)
    revised = revision.tree()
    if _says(revised) == _says(new):
        return revised
    # The old nesting would change what the text says, as under a heading that is given another level.
    return revision.as_written(new)


def _says(nodes: list[BlockNode]) -> list[str]:
    return to_markdown(to_blocks(to_markdown(nodes))).split()


def _places(nodes: Sequence[BlockNode]) -> dict[str, _Place]:
    """By id, in reading order."""

    def walk(nodes: Sequence[BlockNode], parent: str) -> Iterator[tuple[str, _Place]]:
        for node in nodes:
            yield node.block.id, _Place(node.block, parent, [child.block.id for child in node.children])
            yield from walk(node.children, node.block.id)

    return dict(walk(nodes, _TOP))


class _Revision:
    def __init__(self, old: list[BlockNode], shown: list[BlockNode], new: list[BlockNode]) -> None:
        self.old, self.shown, self.new = _places(old), _places(shown), _places(new)
        self.stayed = {id_ for id_ in self.new if id_ in self.old and self._has_stayed(id_)}
        self.split, self.made_up = self._artefacts()

    def tree(self) -> list[BlockNode]:
        top = BlockNode(block=Block(id=_TOP, type=""))
        open_nodes = {_TOP: top}
        unshown, beside = self._unshown(), self._parents_of_next()
        last_parent: dict[str, str] = {}

        def add(block: Block, *parents: str | None) -> str:
            parent = next((each for each in parents if each in open_nodes), _TOP)
            while next(reversed(open_nodes)) != parent:
                open_nodes.popitem()
            open_nodes[block.id] = BlockNode(block=block, children=[])
            open_nodes[parent].children.append(open_nodes[block.id])
            return parent

        for id_ in (_TOP, *self.new):
            if id_ != _TOP and id_ not in self.made_up:
                written = self.new[id_].parent
                wanted = self.old[id_].parent if id_ in self.stayed else beside[id_]
                last_parent[written] = add(self._block(id_), wanted, written, last_parent.get(written))
            for place in unshown[id_]:
                add(place.block, place.parent)
        return top.children

    def as_written(self, nodes: list[BlockNode]) -> list[BlockNode]:
        """Nested as the markdown has it. Queries and the like, which it did not show, go last."""
        unshown = [place.block for places in self._unshown().values() for place in places]
        rest = [BlockNode(block=block) for block in unshown if block.type != "Paragraph" and not block.text]
        return [*map(self._nested_as_written, nodes), *rest]

    def _nested_as_written(self, node: BlockNode) -> BlockNode:
        block = self._block(node.block.id)
        attributes = {name: value for name, value in block.attributes.items() if name not in _OF_NESTING}
        attributes |= {name: value for name, value in node.block.attributes.items() if name in _OF_NESTING}
        block = block.model_copy(update={"attributes": attributes})
        if block.text.split() != node.block.text.split() and block.type == node.block.type:
            block = node.block
        return BlockNode(block=block, children=[self._nested_as_written(child) for child in node.children])

    def _block(self, id_: str) -> Block:
        new = self.new[id_].block
        if id_ in self.split or id_ not in self.old or id_ not in self.shown:
            return new
        return merge(self.old[id_].block, self.shown[id_].block, new)

    def _has_stayed(self, id_: str) -> bool:
        parent = self.new[id_].parent
        if id_ not in self.shown or self.shown[id_].parent != parent:
            return False
        if parent in (_TOP, self.old[id_].parent):
            return True
        return self.new[parent].block.attributes == self.shown[parent].block.attributes

    def _is_untouched(self, id_: str) -> bool:
        return id_ in self.new and self.new[id_].block == self.shown[id_].block

    def _artefacts(self) -> tuple[set[str], set[str]]:
        """Markdown shows blocks that are not there: a header row, a quote's holder, half of a paragraph.

        Gives the old blocks that an edit has split for good, and the made-up ones that can go again.
        """
        split: set[str] = set()
        made_up: set[str] = set()
        pieces: list[str] = []
        for id_, place in self.shown.items():
            if id_ in self.old:
                if pieces and all(map(self._is_untouched, (*pieces, id_))):
                    made_up.update(pieces)
                elif pieces:
                    split.add(id_)
                pieces = []
            elif place.block.text:
                pieces.append(id_)
        for id_, place in reversed(self.shown.items()):
            if id_ not in self.old and not place.block.text and self._is_untouched(id_):
                children = self.new[id_].children
                if made_up.issuperset(children) or not self.stayed.isdisjoint(children):
                    made_up.add(id_)
        return split, made_up

    def _unshown(self) -> dict[str, list[_Place]]:
        """Old blocks that the markdown did not show, by the one they follow. They go with a neighbour."""
        order = list(self.old)
        following = defaultdict[str, list[_Place]](list)
        kept = {id_ for id_ in order if id_ in self.new}
        anchor = _TOP
        for index, id_ in enumerate(order):
            place = self.old[id_]
            if id_ in self.new:
                anchor = id_
            elif id_ not in self.shown:
                if any(child in self.shown for child in place.children):
                    stays = not self.stayed.isdisjoint(place.children)
                elif place.block.text.strip():
                    stays = anchor in self.shown and self._is_untouched(anchor)
                else:
                    stays = not index or not kept.isdisjoint(order[index - 1 : index + 2])
                if stays:
                    kept.add(id_)
                    following[anchor].append(place)
        return following

    def _parents_of_next(self) -> dict[str, str | None]:
        """For each block, the old parent of the next sibling that stayed, which a new block joins."""
        latest: dict[str, str] = {}
        found: dict[str, str | None] = {}
        for id_, place in reversed(self.new.items()):
            if id_ in self.stayed:
                latest[place.parent] = self.old[id_].parent
            found[id_] = latest.get(place.parent)
        return found
