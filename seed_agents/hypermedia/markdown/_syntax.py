"""The dialect: CommonMark with tables and maths, less every rule that would drop typed characters."""

import re

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

from ._comments import split_comment
from ._limits import check_columns

MENTION = "\ufffc"
PUNCTUATION = r"[!-/:-@\[-`{-~]"
DEFAULT_MARKERS = {"Bold": "**", "Italic": "_", "Strike": "~~", "Underline": "<u>"}
STYLE_TAGS = {"Bold": "<strong>", "Italic": "<em>", "Strike": "<del>", "Underline": "<u>"}
TAG_NAMES = "|".join(tag.strip("<>") for tag in STYLE_TAGS.values())
EMBED_LINE = re.compile(r"<(hm://[^\s<>]+)> <!-- type:Embed(?: attrs:\{[^<>]*\})? -->")

_ESCAPE = re.compile(rf"\\{PUNCTUATION}")
_STYLE_TAG = re.compile(rf"<(?:{TAG_NAMES})>(?=\S)|(?<=\S)</(?:{TAG_NAMES})>")
_BLANK_LABEL = re.compile(r"\[[\s\]]")


def _take(state: StateInline, silent: bool, pattern: re.Pattern[str], kind: str) -> bool:
    match = pattern.match(state.src, state.pos, state.posMax)
    if match:
        if not silent:
            state.push(kind, "", 0).content = match[0]
        state.pos = match.end()
    return bool(match)


def _escape(state: StateInline, silent: bool) -> bool:
    return _take(state, silent, _ESCAPE, "escape")


def _style_tag(state: StateInline, silent: bool) -> bool:
    return _take(state, silent, _STYLE_TAG, "style_tag")


def _link(state: StateInline, silent: bool) -> bool:
    """A link needs text to hang on, so `[](x)` stays as typed."""
    return not _BLANK_LABEL.match(state.src, state.pos) and rules_inline.link(state, silent)


def is_padded(code: str) -> bool:
    """Whether markdown takes a space off each end of this code span."""
    return code[0] == code[-1] == " " and not code.isspace()


def _code_span(state: StateInline, silent: bool) -> bool:
    """Keep the line breaks that the stock rule turns into spaces."""
    start, count = state.pos, len(state.tokens)
    found = rules_inline.backtick(state, silent)
    if len(state.tokens) > count:
        token = state.tokens[-1]
        typed = state.src[start + len(token.markup) : state.pos - len(token.markup)]
        token.content = typed[1:-1] if is_padded(typed) else typed
    return found


def _outdented(state: StateBlock, line: int) -> bool:
    return state.sCount[line] < state.blkIndent


def _rule_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """There is no block for `---`, so it is paragraph text, and stays under a title it underlines."""
    if not rules_block.hr(state, start, end, True):
        return False
    if silent:
        return state.parentType != "paragraph" or _outdented(state, start)
    return rules_block.paragraph(state, start, end, False)


def _outer_tag(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """A `</rules>` right below a list or quote ends it, instead of joining its last line."""
    outside = state.parentType == "blockquote" or _outdented(state, start)
    return silent and outside and getLine(state, start).startswith("<")


def _embed(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """A block even with text on the next line, as the editor shows it."""
    line = getLine(state, start).rstrip()
    if state.is_code_block(start) or not EMBED_LINE.fullmatch(line):
        return False
    if not silent:
        token = state.push("embed", "", 0)
        token.content, token.map, state.line = line, [start, start + 1], start + 1
    return True


def _math(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    opening = getLine(state, start).rstrip()
    if state.is_code_block(start) or (split_comment(opening)[0] if state.env.get("ids") else opening) != "$$":
        return False
    for line in range(start + 1, end):
        if _outdented(state, line) and not state.isEmpty(line):
            break
        if getLine(state, line).rstrip() == "$$":
            if not silent:
                token = state.push("math", "", 0)
                token.info = opening
                token.content = state.getLines(start + 1, line, state.sCount[start], False)
                state.line = line + 1
            return True
    return False


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Cells beyond the header's width join the last one; the stock rule discards them."""
    if not rules_block.table(state, start, end, True):
        return False
    if silent:
        return True
    width = len(_cells(state, start))
    check_columns(width)
    first = len(state.tokens)
    rules_block.table(state, start, end, False)
    cells = [token for token in state.tokens[first:] if token.type == "inline"]
    for last in cells[width - 1 :: width]:
        if last.map:
            last.content = "|".join(_cells(state, last.map[0])[width - 1 :]).strip()
    return True


def _cells(state: StateBlock, line: int) -> list[str]:
    cells = escapedSplit(getLine(state, line).strip())
    return cells[cells[0] == "" : -1 if cells[-1] == "" else None]


class _Dialect(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("js-default")
        # An image is read as "!" and a link. Inline text is parsed on demand, block by block.
        self.disable(["entity", "image", "lheading", "newline", "reference", "text_join"])
        self.core.ruler.disable("inline")
        self.inline.ruler.at("escape", _escape)
        self.inline.ruler.at("backticks", _code_span)
        self.inline.ruler.at("link", _link)
        self.inline.ruler.push("style_tag", _style_tag)
        self.block.ruler.at("table", _table, {"alt": ["paragraph"]})
        self.block.ruler.at("hr", _rule_line, {"alt": ["paragraph", "blockquote", "list"]})
        self.block.ruler.after("fence", "math", _math, {"alt": ["paragraph", "blockquote", "list"]})
        self.block.ruler.after("fence", "embed", _embed, {"alt": ["paragraph", "blockquote"]})
        self.block.ruler.after("math", "outer_tag", _outer_tag, {"alt": ["paragraph", "blockquote"]})

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


PARSER = _Dialect()
