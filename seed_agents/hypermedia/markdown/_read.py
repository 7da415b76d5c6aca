"""Markdown to a tree of blocks."""

import re
import secrets
from collections.abc import Sequence
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from seed_agents.protocol.blocks import Block, BlockNode

from ._annotations import present, to_annotations
from ._comments import Comment, split_column_comment, split_comment
from ._inline import read_image, read_inline
from ._limits import check_depth
from ._spans import Styled
from ._syntax import PARSER

_EMBEDDED = re.compile(r"<(hm://[^\s<>]+)>")
_LISTS = {"bullet_list": "Unordered", "ordered_list": "Ordered"}


def to_blocks(text: str, *, ids: bool = False) -> list[BlockNode]:
    """With `ids`, blocks take the ids in their comments; otherwise those are text, and every id is new.

    Raises `MarkdownLimitError` for text past the limits.
    """
    tokens = PARSER.parse(text.removeprefix("\ufeff"), {"ids": ids})
    nodes = _Reader(ids).siblings(SyntaxTreeNode(tokens).children, 0)
    check_depth(nodes)
    return nodes


def _node(
    kind: str,
    styled: Styled | None = None,
    children: Sequence[BlockNode] = (),
    link: str = "",
    **attributes: Any,
) -> BlockNode:
    styled = styled or Styled("")
    block = Block(
        id=secrets.token_urlsafe(6),
        type=kind,
        text=styled.text,
        annotations=to_annotations(styled),
        attributes=present(**attributes),
        **present(link=link),
    )
    return BlockNode(block=block, children=list(children))


class _Reader:
    def __init__(self, ids: bool) -> None:
        self._ids = ids
        self._named: set[str] = set()

    def siblings(self, elements: Sequence[SyntaxTreeNode], outer_level: int) -> list[BlockNode]:
        """Convert a run of elements. A heading takes its section as children, a paragraph the list below."""
        nodes: list[BlockNode] = []
        index = 0
        while index < len(elements):
            element = elements[index]
            index += 1
            if element.type == "heading":
                start, level = index, _level(element)
                while index < len(elements) and _level(elements[index]) > level:
                    index += 1
                source, comment = self._split(element.children[0].content)
                heading = _node("Heading", _line(source), level=level != outer_level + 1 and level)
                section = self.siblings(elements[start:index], level)
                nodes.append(self._adopt(self._name(heading, comment), section))
            elif element.type == "table" and nodes and _is_blank(nodes[-1]) and not nodes[-1].children:
                nodes[-1].block.type, nodes[-1].children = "Table", self._table(element)
            elif nodes and _leads_into(nodes[-1], element):
                self._adopt(nodes[-1], [self._convert(element, outer_level)])
            else:
                nodes.append(self._convert(element, outer_level))
        return nodes

    def _split(self, source: str) -> tuple[str, Comment | None]:
        return split_comment(source) if self._ids else (source, None)

    def _name(self, node: BlockNode, comment: Comment | None) -> BlockNode:
        # Where a block was copied with its comment, the first keeps the id.
        if comment and comment.id and comment.id not in self._named:
            self._named.add(comment.id)
            node.block.id = comment.id
        return node

    def _adopt(self, parent: BlockNode, children: list[BlockNode]) -> BlockNode:
        """Give `parent` its children. A lone list or quote needs no empty paragraph to hold it."""
        if len(children) == 1 and _is_blank(children[0]) and children[0].block.id not in self._named:
            parent.block.attributes.update(children[0].block.attributes)
            children = children[0].children
        parent.children = children
        return parent

    def _convert(self, element: SyntaxTreeNode, level: int) -> BlockNode:
        match element.type:
            case "paragraph":
                return self._paragraph(element.children[0].content)
            case "embed":
                return self._paragraph(element.content)
            case "math":
                return self._name(_node("Math", Styled(element.content)), self._split(element.info)[1])
            case "fence" | "code_block":
                language, comment = self._split(element.info)
                code = _node("Code", Styled(element.content.removesuffix("\n")), language=language.strip())
                return self._name(code, comment)
            case "table":
                return _node("Table", children=self._table(element))
            case "blockquote":
                quoted = self.siblings(element.children, level) or [_node("Paragraph")]
                return _node("Paragraph", children=quoted, childrenType="Blockquote")
            case _:
                return self._list(element, level)

    def _paragraph(self, whole: str) -> BlockNode:
        source, comment = split_comment(whole)
        embedded = comment and comment.type == "Embed" and _EMBEDDED.fullmatch(source)
        if not self._ids and not (comment and embedded and not comment.id):
            source, comment, embedded = whole, None, None
        if embedded:
            node = _node("Embed", link=embedded[1])
        elif comment and comment.type:
            node = _typed(comment.type, read_inline(source, starts_line=True))
        elif image := read_image(source):
            node = _node("Image", image[0], link=image[1].link, title=image[1].title)
        else:
            escaped = source.startswith("\\!") and read_image(source[1:])
            node = _node("Paragraph", read_inline(source[1:] if escaped else source, starts_line=True))
        node.block.attributes.update(comment.attributes if comment else {})
        return self._name(node, comment)

    def _list(self, element: SyntaxTreeNode, level: int) -> BlockNode:
        items = []
        expected = 1
        for child in element.children:
            item = self._item(child.children, level)
            if child.info:
                # A prompt may refer to its rules by number, so the numbers stay as typed.
                if int(child.info) != expected:
                    item.block.attributes["number"] = int(child.info)
                expected = int(child.info) + 1
            items.append(item)
        marker = element.markup not in "-." and element.markup
        return _node("Paragraph", children=items, childrenType=_LISTS[element.type], marker=marker)

    def _item(self, elements: Sequence[SyntaxTreeNode], level: int) -> BlockNode:
        if elements and elements[0].type in ("paragraph", "embed"):
            first = self._convert(elements[0], level)
            if _is_blank(first) and [element.type for element in elements[1:]] == ["table"]:
                first.block.type, first.children = "Table", self._table(elements[1])
                return first
            return self._adopt(first, self.siblings(elements[1:], level))
        nodes = self.siblings(elements, level)
        return nodes[0] if len(nodes) == 1 else _node("Paragraph", children=nodes)

    def _table(self, element: SyntaxTreeNode) -> list[BlockNode]:
        lines = [row.children for section in element.children for row in section.children]
        columns: list[BlockNode] = []
        rows = []
        for line in lines:
            sources = [cell.children[0].content for cell in line]
            sources[-1], row_comment = self._split(sources[-1])
            for position, cell in enumerate(() if columns else line):
                align = str(cell.attrs.get("style", "")).removeprefix("text-align:")
                comment = None
                if self._ids:
                    sources[position], comment = split_column_comment(sources[position])
                columns.append(self._name(_node("TableColumn", align=align), comment))
            cells = [
                _node("Paragraph", _line(source), columnId=column.block.id)
                for source, column in zip(sources, columns, strict=True)
            ]
            rows.append(self._name(_node("TableRow", children=cells, isHeader=not rows), row_comment))
        return columns + rows


def _level(element: SyntaxTreeNode) -> int:
    return int(element.tag[1]) if element.type == "heading" else 7


def _is_blank(node: BlockNode) -> bool:
    return node.block.type == "Paragraph" and not node.block.text


def _leads_into(node: BlockNode, element: SyntaxTreeNode) -> bool:
    if node.children or node.block.type != "Paragraph":
        return False
    return element.type in _LISTS or (element.type == "blockquote" and _is_blank(node))


def _line(source: str) -> Styled:
    return read_inline(source, starts_line=False)


def _typed(kind: str, styled: Styled) -> BlockNode:
    """A file, a button or the like is written as a link, whose label is its name."""
    match styled.spans:
        case [link] if (link.type, link.start, link.end) == ("Link", 0, len(styled.text)):
            return _node(kind, link=link.link, name=styled.text != link.link and styled.text)
    return _node(kind, styled)
