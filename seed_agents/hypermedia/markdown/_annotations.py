"""Between a block's annotations, which may be in any state, and well-formed spans."""

from dataclasses import replace
from typing import Any

from seed_agents.protocol.blocks import Annotation, Block

from ._spans import Span, Styled
from ._syntax import MENTION, STYLE_TAGS

_MARKERS = {
    "Bold": ("__", STYLE_TAGS["Bold"]),
    "Italic": ("*", STYLE_TAGS["Italic"]),
    "Strike": (STYLE_TAGS["Strike"],),
    "Underline": (),
    "Code": (),
    "Link": ("<",),
    "Embed": (),
}


STYLES = frozenset(_MARKERS)
"""The annotations that markdown can show."""


def present(**attributes: Any) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value}


def to_annotations(styled: Styled) -> list[Annotation]:
    return [
        Annotation(
            type=span.type,
            starts=[span.start],
            ends=[span.end],
            **present(link=span.link, attributes=present(marker=span.marker, title=span.title)),
        )
        for span in styled.spans
    ]


def to_styled(block: Block) -> Styled:
    """Drops styles that markdown lacks, clips ranges to the text, and joins ranges that touch."""
    spans = [span for annotation in block.annotations for span in _spans(annotation, block.text)]
    kept: list[Span] = []
    latest: dict[str, int] = {}
    for span in sorted(spans, key=lambda span: span.start):
        last = kept[latest[span.type]] if span.type in latest else None
        if last and span.start <= last.end and _continues(last, span):
            kept[latest[span.type]] = replace(last, end=max(last.end, span.end))
        elif not last or span.end > last.end:
            latest[span.type] = len(kept)
            kept.append(replace(span, start=max(span.start, last.end)) if last else span)
    return Styled(block.text, tuple(kept))


def _continues(last: Span, span: Span) -> bool:
    return not span.link and last.marker == span.marker


def _spans(annotation: Annotation, text: str) -> list[Span]:
    if annotation.type not in _MARKERS:
        return []
    attributes = annotation.attributes or {}
    marker = attributes.get("marker")
    style = Span(
        annotation.type,
        0,
        0,
        link=(annotation.link or "") if annotation.type in ("Link", "Embed") else "",
        marker=str(marker) if marker in _MARKERS[annotation.type] else "",
        title=str(attributes.get("title") or ""),
    )
    spans = []
    for start, end in zip(annotation.starts, annotation.ends, strict=False):
        span = replace(style, start=max(start, 0), end=min(end, len(text)))
        if span.start >= span.end:
            continue
        # A mention that covers words instead of its placeholder keeps both the words and the address.
        if span.type == "Embed" and (span.end - span.start > 1 or text[span.start] != MENTION):
            span = replace(span, type="Link")
        spans.append(span)
    return spans
