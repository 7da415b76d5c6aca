"""A tree of blocks to markdown."""

import re
from collections.abc import Sequence

from seed_agents.protocol.blocks import Block, BlockNode

from ._annotations import to_styled
from ._inline import write_inline
from ._limits import check_columns, check_depth
from ._spans import Span, Styled, destination, longest_run

_ALIGNMENTS = {"left": ":---", "center": ":---:", "right": "---:"}
_MARKERS = {"Unordered": ("-", "*", "+"), "Ordered": (".", ")")}
# Only these lists can start on the line after a paragraph.
_INTERRUPTING_LIST = re.compile(r"(?:[-*+]|1[.)]) \S")


def to_markdown(nodes: Sequence[BlockNode]) -> str:
    """Write blocks as markdown, without their ids. Raises `MarkdownLimitError` for a tree past the limits."""
    check_depth(nodes)
    return _siblings(nodes, 0)


def _join(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def _siblings(nodes: Sequence[BlockNode], level: int) -> str:
    return _join(*(_join(*_parts(node, level)) for node in nodes))


def _parts(node: BlockNode, level: int) -> tuple[str, str]:
    """A block's own markdown, and its children's. `level` is that of the enclosing heading."""
    block = node.block
    if block.type == "Table":
        return _join(_own(block), _table(node.children)), ""
    if block.type == "Heading":
        level = min(_whole_number(block, "level") or level + 1, 6)
        return _heading(block, level), _children(node, level)
    return _own(block), _children(node, level)


def _whole_number(block: Block, name: str) -> int | None:
    value = block.attributes.get(name)
    return value if type(value) is int and 0 <= value < 10**9 else None


def _heading(block: Block, level: int) -> str:
    text = _one_line(block, " ")
    # Markdown drops the last run of hashes from a heading, so give it one to drop.
    closing = " #" if text.endswith("#") and not text.rstrip("#")[-1:].strip() else ""
    return f"{'#' * level} {text}{closing}".rstrip()


def _one_line(block: Block, line_break: str) -> str:
    return write_inline(to_styled(block), starts_line=False).replace("\n", line_break)


def _own(block: Block) -> str:
    match block.type:
        case "Code":
            language = " ".join(str(block.attributes.get("language") or "").split())
            mark = "~" if "`" in language else "`"
            fence = mark * max(3, longest_run(mark, block.text) + 1)
            gap = " " if language.startswith(mark) else ""
            return _fenced(fence + gap + language, block.text, fence)
        case "Math":
            return _fenced("$$", block.text, "$$")
        case "Embed" if block.link:
            view = block.attributes.get("view")
            attributes = f' attrs:{{"view":"{view}"}}' if str(view).isalnum() and view else ""
            return f"<{block.link}> <!-- type:Embed{attributes} -->"
        case "Image" if block.link is not None:
            return "!" + _link(block, to_styled(block))
        case _ if block.link:
            name = str(block.attributes.get("name") or block.link)
            return _link(block, to_styled(block) if block.text.strip() else Styled(name))
        case _:
            return write_inline(to_styled(block), starts_line=True)


def _fenced(opening: str, text: str, closing: str) -> str:
    return f"{opening}\n{text}\n{closing}" if text else f"{opening}\n{closing}"


def _link(block: Block, label: Styled) -> str:
    link, title = block.link or "", str(block.attributes.get("title") or "")
    if not label.text.strip():
        return f"[]({destination(link, title)})"
    inner = (span for span in label.spans if span.type != "Link")
    whole = Span("Link", 0, len(label.text), link, title=title)
    return write_inline(Styled(label.text, (whole, *inner)), starts_line=True)


def _children(node: BlockNode, level: int) -> str:
    style = str(node.block.attributes.get("childrenType"))
    if style in _MARKERS:
        return _list(node, style, level)
    text = _siblings(node.children, level)
    if style == "Blockquote" and node.children:
        return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))
    return text


def _list(node: BlockNode, style: str, level: int) -> str:
    marker = node.block.attributes.get("marker")
    marker = str(marker) if marker in _MARKERS[style] else _MARKERS[style][0]
    items = []
    number = 0
    for child in node.children:
        typed = _whole_number(child.block, "number")
        number = number + 1 if typed is None else typed
        label = f"{number}{marker}" if style == "Ordered" else marker
        own, children = _parts(child, level)
        tight = own and _INTERRUPTING_LIST.match(children)
        first, *rest = (f"{own}\n{children}" if tight else _join(own, children)).split("\n")
        indent = " " * (len(label) + 1)
        items.append(f"{label} {first}" if first else label)
        items.extend(indent + line if line else "" for line in rest)
    return "\n".join(items)


def _table(children: Sequence[BlockNode]) -> str:
    columns = [node.block for node in children if node.block.type == "TableColumn"]
    rows = [node for node in children if node.block.type == "TableRow"]
    others = [node for node in children if node.block.type not in ("TableColumn", "TableRow")]
    width = max([len(columns), *(len(row.children) for row in rows)])
    check_columns(width)
    if not width:
        return _siblings(others, 0)
    positions = {column.id: position for position, column in enumerate(columns)}
    lines = [_cells(row, positions, width) for row in rows]
    if not rows or not rows[0].block.attributes.get("isHeader"):
        lines.insert(0, [""] * width)
    rules = [_ALIGNMENTS.get(str(column.attributes.get("align")), "---") for column in columns]
    lines.insert(1, rules + ["---"] * (width - len(rules)))
    return _join("\n".join(f"| {' | '.join(cells)} |" for cells in lines), _siblings(others, 0))


def _cells(row: BlockNode, positions: dict[str, int], width: int) -> list[str]:
    cells: list[list[str]] = [[] for _ in range(width)]
    for position, cell in enumerate(row.children):
        column = positions.get(str(cell.block.attributes.get("columnId")), position)
        cells[column] += filter(None, (_one_line(cell.block, "\n"), _siblings(cell.children, 0)))
    return ["\n".join(cell).replace("\n", "<br>").replace("|", "\\|") for cell in cells]
