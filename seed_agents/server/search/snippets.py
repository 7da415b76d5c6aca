"""The part of a text that shows why it was found."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from seed_agents.protocol.actions import SnippetPiece
from seed_agents.server.search.query import Phrase
from seed_agents.server.search.terms import FOLDING, readable

LENGTH = 180
_LEAD = 30
_LONGEST_WORD = 16
_MOST_MATCHES = 20


class _Match(NamedTuple):
    start: int
    end: int
    phrase: int


def snippet(source: str, phrases: Sequence[Phrase]) -> list[SnippetPiece]:
    """It opens shortly before the place where most of the phrases are close together."""
    text = readable(source)
    matches = _matches(text, phrases)

    def variety(first: _Match) -> int:
        near = matches[
            bisect_left(matches, first) : bisect_left(matches, (first.start + LENGTH - 2 * _LEAD,))
        ]
        return len({each.phrase for each in near})

    anchor = max(matches, key=variety).start if matches else 0
    start = 0
    if anchor > _LEAD + _LONGEST_WORD:
        start = text.find(" ", anchor - _LEAD, anchor) + 1 or anchor - _LEAD
    end = min(start + LENGTH, len(text))
    if end < len(text):
        end = max(text.rfind(" ", end - _LONGEST_WORD, end), 0) or end

    pieces, at = [("…" if start else "", False)], start
    for match in matches:
        if max(match.start, at) < min(match.end, end):
            pieces += [
                (text[at : match.start], False),
                (text[max(match.start, at) : min(match.end, end)], True),
            ]
            at = min(match.end, end)
    pieces.append((text[at:end] + ("…" if end < len(text) else ""), False))
    return [SnippetPiece(text=piece, marked=marked) for piece, marked in pieces if piece]


def _matches(text: str, phrases: Sequence[Phrase]) -> list[_Match]:
    folded = text.translate(FOLDING)
    # Where each character ends in the folded text.
    ends = range(1, len(text) + 1)
    if not text.isascii():
        ends = list(accumulate(map(len, map(FOLDING.__getitem__, map(ord, text)))))

    def end_of(found: re.Match[str]) -> int:
        """Takes in any marks that folding dropped."""
        return bisect_right(ends, ends[bisect_right(ends, found.end() - 1)])

    return sorted(
        _Match(bisect_right(ends, found.start()), end_of(found), number)
        for number, phrase in enumerate(phrases)
        for found in islice(re.finditer(phrase.pattern, folded), _MOST_MATCHES)
    )
