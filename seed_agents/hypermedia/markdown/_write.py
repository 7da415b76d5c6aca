"""A tree of blocks to markdown."""

import re
from collections.abc import Sequence

from seed_agents.protocol.blocks import Block, BlockNode

from ._annotations import to_styled
from ._comments import column_comment, comment_on
from ._inline import read_image, write_inline
from ._limits import check_columns, check_depth
from ._spans import Span, Styled, destination, longest_run

_ALIGNMENTS = {"left": ":---", "center": ":---:", "right": "---:"}
_MARKERS = {"Unordered": ("-", "*", "+"), "Ordered": (".", ")")}
# Only these lists can start on the line after a paragraph.
_INTERRUPTING_LIST = re.compile(r"(?:[-*+]|1[.)]) \S")


def to_markdown(nodes: Sequence[BlockNode], *, ids: bool = False) -> str:
    """`ids` adds a comment to each block. Raises `MarkdownLimitError` for a tree past the limits."""
    check_depth(nodes)
    return _siblings(nodes, 0, ids)


def _join(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def _spaced(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def _siblings(nodes: Sequence[BlockNode], level: int, ids: bool) -> str:
    return _join(*(_join(*_parts(node, level, ids)) for node in nodes))


def _parts(node: BlockNode, level: int, ids: bool) -> tuple[str, str]:
    """A block's own markdown, and its children's. `level` is that of the enclosing heading."""
    block = node.block
    if block.type == "Table":
        comment = comment_on(block, ids=ids)
        table = _table(node.children, ids)
        return _join(_own(block, False), f"{comment}\n{table}".strip()), ""
    if block.type == "Heading":
        level = min(_whole_number(block, "level") or level + 1, 6)
        return _heading(block, level, ids), _children(node, level, ids)
    return _own(block, ids), _children(node, level, ids)


def _whole_number(block: Block, name: str) -> int | None:
    value = block.attributes.get(name)
    return value if type(value) is int and 0 <= value < 10**9 else None


def _heading(block: Block, level: int, ids: bool) -> str:
    text = _one_line(block, " ")
    # Markdown drops the last run of hashes from a heading, so give it one to drop.
    closing = "#" if text.endswith("#") and not text.rstrip("#")[-1:].strip() else ""
    return _spaced("#" * level, text, comment_on(block, ids=ids) or closing)


def _one_line(block: Block, line_break: str) -> str:
    return write_inline(to_styled(block), starts_line=False).replace("\n", line_break)


def _own(block: Block, ids: bool) -> str:
    comment = comment_on(block, ids=ids)
    match block.type:
        case "Code":
            language = " ".join(str(block.attributes.get("language") or "").split())
            mark = "~" if "`" in language else "`"
            fence = mark * max(3, longest_run(mark, block.text) + 1)
            gap = " " if language.startswith(mark) else ""
            return _fenced(_spaced(fence + gap + language, comment), block.text, fence)
        case "Math":
            return _fenced(_spaced("$$", comment), block.text, "$$")
        case "Embed" if block.link:
            text = f"<{block.link}>"
        case "Image" if block.link is not None:
            text = "!" + _link(block, to_styled(block))
        case _ if block.link:
            name = str(block.attributes.get("name") or block.link)
            text = _link(block, to_styled(block) if block.text.strip() else Styled(name))
        case _:
            text = write_inline(to_styled(block), starts_line=True)
            # A link with a "!" before it and nothing after is an image.
            if text.startswith("![") and read_image(text):
                text = "\\" + text
    return _spaced(text, comment)


def _fenced(opening: str, text: str, closing: str) -> str:
    return f"{opening}\n{text}\n{closing}" if text else f"{opening}\n{closing}"


def _link(block: Block, label: Styled) -> str:
    link, title = block.link or "", str(block.attributes.get("title") or "")
    if not label.text.strip():
        return f"[]({destination(link, title)})"
    inner = (span for span in label.spans if span.type != "Link")
    whole = Span("Link", 0, len(label.text), link, title=title)
    return write_inline(Styled(label.text, (whole, *inner)), starts_line=True)


def _children(node: BlockNode, level: int, ids: bool) -> str:
    style = str(node.block.attributes.get("childrenType"))
    if style in _MARKERS:
        return _list(node, style, level, ids)
    text = _siblings(node.children, level, ids)
    if style == "Blockquote" and node.children:
        return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))
    return text


def _list(node: BlockNode, style: str, level: int, ids: bool) -> str:
    marker = node.block.attributes.get("marker")
    marker = str(marker) if marker in _MARKERS[style] else _MARKERS[style][0]
    items = []
    number = 0
    for child in node.children:
        typed = _whole_number(child.block, "number")
        number = number + 1 if typed is None else typed
        label = f"{number}{marker}" if style == "Ordered" else marker
        own, children = _parts(child, level, ids)
        tight = own and _INTERRUPTING_LIST.match(children)
        first, *rest = (f"{own}\n{children}" if tight else _join(own, children)).split("\n")
        indent = " " * (len(label) + 1)
        items.append(f"{label} {first}" if first else label)
        items.extend(indent + line if line else "" for line in rest)
    return "\n".join(items)


def _table(children: Sequence[BlockNode], ids: bool) -> str:
    columns = [node.block for node in children if node.block.type == "TableColumn"]
    rows = [node for node in children if node.block.type == "TableRow"]
    others = [node for node in children if node.block.type not in ("TableColumn", "TableRow")]
    width = max([len(columns), *(len(row.children) for row in rows)])
    check_columns(width)
    if not width:
        return _siblings(others, 0, ids)
    positions = {column.id: position for position, column in enumerate(columns)}
    lines = [_cells(row, positions, width) for row in rows]
    endings = [comment_on(row.block, ids=ids) for row in rows]
    if not rows or not rows[0].block.attributes.get("isHeader"):
        lines.insert(0, [""] * width)
        endings.insert(0, "")
    for position, column in enumerate(columns if ids else ()):
        lines[0][position] = _spaced(lines[0][position], column_comment(column))
    for cells, ending in zip(lines, endings, strict=True):
        cells[-1] = _spaced(cells[-1], ending)
    rules = [_ALIGNMENTS.get(str(column.attributes.get("align")), "---") for column in columns]
    lines.insert(1, rules + ["---"] * (width - len(rules)))
    return _join("\n".join(f"| {' | '.join(cells)} |" for cells in lines), _siblings(others, 0, ids))


def _cells(row: BlockNode, positions: dict[str, int], width: int) -> list[str]:
    cells: list[list[str]] = [[] for _ in range(width)]
    for position, cell in enumerate(row.children):
        column = positions.get(str(cell.block.attributes.get("columnId")), position)
        cells[column] += filter(None, (_one_line(cell.block, "\n"), _siblings(cell.children, 0, False)))
    return ["\n".join(cell).replace("\n", "<br>").replace("|", "\\|") for cell in cells]
