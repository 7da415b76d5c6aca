"""The text of one block, read from markdown and written to it.

The two directions mirror each other. Text is escaped only if it would otherwise be misread, and escapes are
resolved only if the text would be misread without them. So `\\*a\\*` is stored as `*a*`, while the regular
expression `\\d\\.\\d` keeps its backslashes.
"""

import re
from dataclasses import replace

from markdown_it.token import Token

from ._spans import Span, Styled, spell
from ._syntax import DEFAULT_MARKERS, MENTION, PARSER, STYLE_TAGS

_STYLES = {"strong": "Bold", "em": "Italic", "s": "Strike", "a": "Link"}
_TAG_STYLES = {tag: style for style, tag in STYLE_TAGS.items()}
_INLINE_MARKUP = re.compile(r"[\\`*_~\[<]")
_MAYBE_BLOCK = re.compile(r"^[ \t]*[-+*#>`~$|:\d]", re.MULTILINE)
_BLOCK_START = re.compile(
    r"^[ \t]*(?:\d+(?=[.)](?:\s|$))|(?=>|(?:[+*]|#+)(?:\s|$)|-\s|\$\$[ \t]*$|[-|:][-|: \t]*$))", re.MULTILINE
)
_PROSE_TOKENS = {"paragraph_open", "inline", "paragraph_close", "code_block"}


def read_inline(source: str, *, starts_line: bool) -> Styled:
    """`starts_line` is false in a heading or a table cell, where `- ` or `# ` cannot open a block."""
    if not _INLINE_MARKUP.search(source):
        return Styled(source)
    tokens = PARSER.inline.parse(source, PARSER, {}, [])
    resolved = _styled(tokens, resolve_escapes=True)
    if any(token.type == "escape" for token in tokens):
        bare = spell(resolved, escape=False)
        if _reads_as(bare, resolved, starts_line):
            return _styled(tokens, resolve_escapes=False)
    return resolved


def read_image(source: str) -> tuple[Styled, Span] | None:
    """The caption and link, if an image is all there is."""
    if not source.startswith("!["):
        return None
    uncaptioned = source.startswith("![](")
    styled = read_inline(f"[.{source[2:]}" if uncaptioned else source[1:], starts_line=False)
    link = styled.spans[0] if styled.spans else None
    if not link or (link.type, link.start, link.end) != ("Link", 0, len(styled.text)):
        return None
    return Styled("") if uncaptioned else replace(styled, spans=styled.spans[1:]), link


def write_inline(styled: Styled, *, starts_line: bool) -> str:
    for candidate in (styled, styled.with_tags(), styled.with_code_by_line()):
        for escape in (False, True):
            source = spell(candidate, escape=escape)
            if escape and starts_line:
                source = _BLOCK_START.sub(r"\g<0>\\", source)
            if _reads_as(source, styled, starts_line):
                return source
    # Markdown cannot say this (a `javascript:` link, say), so escapes would only be noise.
    return spell(styled, escape=False)


def _reads_as(source: str, styled: Styled, starts_line: bool) -> bool:
    blocks = PARSER.parse(source) if starts_line and _MAYBE_BLOCK.search(source) else []
    is_prose = all(token.type in _PROSE_TOKENS for token in blocks)
    return is_prose and read_inline(source, starts_line=starts_line).looks_like(styled)


def _styled(tokens: list[Token], *, resolve_escapes: bool) -> Styled:
    closers = _pair(tokens)
    parts: list[str] = []
    spans: list[Span] = []
    closing: dict[int, int] = {}
    length = 0
    for index, token in enumerate(tokens):
        text = ""
        if index in closers:
            closing[closers[index]] = len(spans)
            spans.append(_opened(token, length))
        elif index in closing:
            spans[closing[index]] = replace(spans[closing[index]], end=length)
        elif spans and spans[-1].type == "Embed" and spans[-1].start == length:
            text = MENTION
        elif token.type == "escape" and resolve_escapes:
            text = token.content[1]
        else:
            text = token.content or token.markup
            if token.type == "code_inline":
                spans.append(Span("Code", length, length + len(text)))
        parts.append(text)
        length += len(text)
    return Styled("".join(parts), tuple(spans))


def _style(token: Token) -> str:
    return _TAG_STYLES[token.content.replace("/", "")] if token.type == "style_tag" else _STYLES[token.tag]


def _pair(tokens: list[Token]) -> dict[int, int]:
    """The closing token of each span. Markers that are unmatched, or inside their own style, stay text."""
    closers: dict[int, int] = {}
    tags: dict[str, int] = {}
    marks: dict[str, list[int]] = {style: [] for style in (*_STYLES.values(), *_TAG_STYLES.values())}
    for index, token in enumerate(tokens):
        if token.nesting == 1:
            marks[_style(token)].append(index)
            tags.pop(_style(token), None)
        elif token.nesting == -1:
            opener = marks[_style(token)].pop()
            if not marks[_style(token)]:
                closers[opener] = index
            elif token.markup == "autolink":
                tokens[opener].content, token.content = "<>"
        elif token.type == "style_tag" and not marks[_style(token)]:
            opener = tags.pop(_style(token), index)
            if "/" not in token.content:
                tags[_style(token)] = index
            elif opener < index - 1 and tokens[opener].level == token.level:
                closers[opener] = index
    return closers


def _opened(token: Token, start: int) -> Span:
    style = _style(token)
    if style != "Link":
        marker = token.content or token.markup
        return Span(style, start, start, marker="" if marker == DEFAULT_MARKERS[style] else marker)
    link = str(token.attrs["href"])
    if token.markup != "autolink":
        return Span("Link", start, start, link, title=str(token.attrs.get("title", "")))
    if link.startswith("hm://"):
        return Span("Embed", start, start, link)
    return Span("Link", start, start, link, marker="<")
