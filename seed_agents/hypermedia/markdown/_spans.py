"""Styled text, and how it is spelled with a given amount of escaping."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ._syntax import DEFAULT_MARKERS, MENTION, PUNCTUATION, STYLE_TAGS, TAG_NAMES, is_padded

_MARKUP = (
    rf"\\(?={PUNCTUATION}|\Z)|`|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|(?<![^~])~|~(?![^~])"
    rf"|(?<![^\]])\(|<(?=/?(?:{TAG_NAMES})>|[^\s<>]*[:@])"
)
_MARKUP_IN_TEXT = re.compile(_MARKUP)
_MARKUP_IN_LINK = re.compile(rf"{_MARKUP}|[\[\]]")
_LINE = re.compile(".+")
_AUTOLINK = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{1,31}:[^<>\x00-\x20]*|[\w.+-]+@[A-Za-z0-9.-]+")
_BARE_DESTINATION = re.compile(r"(?:[^\x00-\x20\x7f<>()]|\([^\x00-\x20\x7f<>()]*\))*")
_ENTITY_OR_ESCAPE = rf"\\(?={PUNCTUATION}|\Z)|&(?=#?\w+;)"


@dataclass(frozen=True)
class Span:
    type: str
    start: int
    end: int
    link: str = ""
    marker: str = ""
    title: str = ""


@dataclass(frozen=True)
class Styled:
    """Text with spans, of which no two of one type overlap. Of two over one range, the first is outside."""

    text: str
    spans: tuple[Span, ...] = ()

    def looks_like(self, other: "Styled") -> bool:
        return self.text.strip() == other.text.strip() and self._words() == other._words()

    def _words(self) -> list[tuple[str, set[tuple[str, str]]]]:
        return [
            (word, {(span.type, span.link) for span in active})
            for text, active in self.runs()
            for word in text.split()
        ]

    def runs(self) -> Iterator[tuple[str, list[Span]]]:
        """Each stretch of evenly styled text with the spans over it, outermost first."""
        waiting = sorted(self.spans, key=lambda span: (span.start, -span.end))[::-1]
        edges = {0, len(self.text), *(edge for span in waiting for edge in (span.start, span.end))}
        active: list[Span] = []
        for start, end in pairwise(sorted(edges)):
            active = [span for span in active if span.end > start]
            while waiting and waiting[-1].start == start:
                active.append(waiting.pop())
            yield self.text[start:end], active

    def with_tags(self) -> "Styled":
        """Tags can style what `**` and `_` cannot, such as punctuation in the middle of a word."""
        spans = (replace(span, marker=STYLE_TAGS.get(span.type, span.marker)) for span in self.spans)
        return Styled(self.text, tuple(spans))

    def with_code_by_line(self) -> "Styled":
        """Nothing can be escaped in code, so a line of it that starts like a list needs its own backticks."""
        lines = (
            replace(span, start=line.start(), end=line.end())
            for span in self.spans
            if span.type == "Code"
            for line in _LINE.finditer(self.text, span.start, span.end)
        )
        return Styled(self.text, (*(span for span in self.spans if span.type != "Code"), *lines))


def spell(styled: Styled, *, escape: bool) -> str:
    parts: list[str] = []
    opened: list[tuple[Span, str]] = []
    space = ""  # Held back, because a marker must touch the text it styles.
    for text, active in styled.runs():
        types = {span.type: span for span in active}
        core = text if "Code" in types else text.strip()
        if not core:
            space += text
            continue
        wanted = [span for span in active if span.type not in ("Code", "Embed")]
        while [span for span, _ in opened] != wanted[: len(opened)]:
            parts.append(opened.pop()[1])
        before, _, after = text.partition(core)
        parts.append(space + before)
        space = after
        for span in wanted[len(opened) :]:
            opening, closing = _markers(span, styled.text, whole=span.end - span.start == len(core))
            parts.append(opening)
            opened.append((span, closing))
        if "Embed" in types:
            core = core.replace(MENTION, f"<{types['Embed'].link}>")
        elif "Code" in types:
            core = _code(core)
        elif escape and not (opened and opened[-1][1] == ">"):
            markup = _MARKUP_IN_LINK if "Link" in types else _MARKUP_IN_TEXT
            core = markup.sub(r"\\\g<0>", core)
        parts.append(core)
    parts.extend(closing for _, closing in reversed(opened))
    return "".join(parts).strip()


def _markers(span: Span, text: str, *, whole: bool) -> tuple[str, str]:
    if span.type == "Link":
        if span.marker == "<" and whole and _is_own_address(text[span.start : span.end], span.link):
            return "<", ">"
        return "[", f"]({destination(span.link, span.title)})"
    marker = span.marker or DEFAULT_MARKERS[span.type]
    if not span.marker and marker == "_" and _inside_word(text, span.start, span.end):
        marker = "*"
    return marker, marker.replace("<", "</")


def _inside_word(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()


def _is_own_address(text: str, link: str) -> bool:
    return link in (text, f"mailto:{text}") and bool(_AUTOLINK.fullmatch(text))


def destination(link: str, title: str) -> str:
    if _BARE_DESTINATION.fullmatch(link):
        link = re.sub(_ENTITY_OR_ESCAPE, r"\\\g<0>", link)
    else:
        link = "<" + re.sub(rf"{_ENTITY_OR_ESCAPE}|[<>]", r"\\\g<0>", link).replace("\n", "%0A") + ">"
    title = re.sub(rf'{_ENTITY_OR_ESCAPE}|"', r"\\\g<0>", title)
    return f'{link or "<>"} "{title}"' if title else link


def longest_run(character: str, text: str) -> int:
    return max(map(len, re.findall(f"{character}+", text)), default=0)


def _code(text: str) -> str:
    lengths = set(map(len, re.findall("`+", text)))
    ticks = "`" * min(set(range(1, len(lengths) + 2)) - lengths)
    pad = " " if is_padded(text) or "`" in (text[0], text[-1]) else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"
