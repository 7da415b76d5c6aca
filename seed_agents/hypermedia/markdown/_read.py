"""Markdown to a tree of blocks."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from seed_agents.protocol.blocks import Block, BlockNode

from ._annotations import present, to_annotations
from ._inline import read_inline
from ._limits import check_depth
from ._spans import Styled
from ._syntax import PARSER

_EMBED = re.compile(r'<(hm://[^\s<>]+)> <!-- type:Embed(?: attrs:\{"view":"(\w+)"\})? -->')
_UNCAPTIONED_IMAGE = re.compile(r"!\[\](\(.+\))")
_LISTS = {"bullet_list": "Unordered", "ordered_list": "Ordered"}


def to_blocks(text: str) -> list[BlockNode]:
    """Parse markdown into blocks with new ids. Raises `MarkdownLimitError` for text past the limits."""
    nodes = _siblings(SyntaxTreeNode(PARSER.parse(text.removeprefix("\ufeff"))).children, 0)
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


def _siblings(elements: Sequence[SyntaxTreeNode], outer_level: int) -> list[BlockNode]:
    """Convert a run of elements. A heading takes its section as children, and a paragraph the list below."""
    nodes: list[BlockNode] = []
    index = 0
    while index < len(elements):
        element = elements[index]
        index += 1
        if element.type == "heading":
            start, level = index, _level(element)
            while index < len(elements) and _level(elements[index]) > level:
                index += 1
            heading = _node("Heading", _line(element), level=level != outer_level + 1 and level)
            nodes.append(_adopt(heading, _siblings(elements[start:index], level)))
        elif element.type in _LISTS and nodes and _is_prose(nodes[-1]):
            _adopt(nodes[-1], [_convert(element, outer_level)])
        else:
            nodes.append(_convert(element, outer_level))
    return nodes


def _level(element: SyntaxTreeNode) -> int:
    return int(element.tag[1]) if element.type == "heading" else 7


def _is_prose(node: BlockNode) -> bool:
    return node.block.type == "Paragraph" and bool(node.block.text) and not node.children


def _adopt(parent: BlockNode, children: list[BlockNode]) -> BlockNode:
    """Give `parent` its children. A lone list or quote needs no empty paragraph to hold it."""
    if len(children) == 1 and children[0].block.type == "Paragraph" and not children[0].block.text:
        parent.block.attributes.update(children[0].block.attributes)
        children = children[0].children
    parent.children = children
    return parent


def _convert(element: SyntaxTreeNode, level: int) -> BlockNode:
    match element.type:
        case "paragraph":
            return _paragraph(element.children[0].content)
        case "math":
            return _node("Math", Styled(element.content))
        case "fence" | "code_block":
            return _node("Code", Styled(element.content.removesuffix("\n")), language=element.info.strip())
        case "table":
            return _table(element)
        case "blockquote":
            quoted = _siblings(element.children, level) or [_node("Paragraph")]
            return _node("Paragraph", children=quoted, childrenType="Blockquote")
        case _:
            return _list(element, level)


def _line(element: SyntaxTreeNode) -> Styled:
    return read_inline(element.children[0].content, starts_line=False)


def _paragraph(source: str) -> BlockNode:
    if embed := _EMBED.fullmatch(source):
        return _node("Embed", link=embed[1], view=embed[2])
    if (bare := _UNCAPTIONED_IMAGE.fullmatch(source)) and (image := _image(f"![.]{bare[1]}")):
        image.block.text = ""
        return image
    return _image(source) or _node("Paragraph", read_inline(source, starts_line=True))


def _image(source: str) -> BlockNode | None:
    if not source.startswith("!["):
        return None
    styled = read_inline(source[1:], starts_line=False)
    link = styled.spans[0] if styled.spans else None
    if not link or (link.type, link.start, link.end) != ("Link", 0, len(styled.text)):
        return None
    return _node("Image", replace(styled, spans=styled.spans[1:]), link=link.link, title=link.title)


def _list(element: SyntaxTreeNode, level: int) -> BlockNode:
    items = []
    expected = 1
    for child in element.children:
        item = _item(child.children, level)
        if child.info:
            # A prompt may refer to its rules by number, so the numbers stay as typed.
            if int(child.info) != expected:
                item.block.attributes["number"] = int(child.info)
            expected = int(child.info) + 1
        items.append(item)
    marker = element.markup not in "-." and element.markup
    return _node("Paragraph", children=items, childrenType=_LISTS[element.type], marker=marker)


def _item(elements: Sequence[SyntaxTreeNode], level: int) -> BlockNode:
    if elements and elements[0].type == "paragraph":
        return _adopt(_convert(elements[0], level), _siblings(elements[1:], level))
    nodes = _siblings(elements, level)
    return nodes[0] if len(nodes) == 1 else _node("Paragraph", children=nodes)


def _table(element: SyntaxTreeNode) -> BlockNode:
    rows = [row.children for section in element.children for row in section.children]
    columns = [
        _node("TableColumn", align=str(cell.attrs.get("style", "")).removeprefix("text-align:"))
        for cell in rows[0]
    ]
    table = _node("Table", children=columns)
    for row in rows:
        cells = [
            _node("Paragraph", _line(cell), columnId=column.block.id)
            for cell, column in zip(row, columns, strict=True)
        ]
        table.children.append(_node("TableRow", children=cells, isHeader=row is rows[0]))
    return table
