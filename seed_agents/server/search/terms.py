"""Text into terms. Both databases are given finished terms, so neither has a say in what matches.

Folded text has words between spaces. In a script that does not space its words, each character stands between
two bars instead, and its term is itself with the character after it, if there is one.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

LONGEST_TERM = 40
LONGEST_PHRASE = 64
"""In terms. Passages overlap by this much, so that every phrase is whole in one of them."""
# Postgres keeps 255 places of a term, 16,383 places in all, and 1 MB of terms.
MOST_REPEATS = 255
LONGEST_PASSAGE = 4000

_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1100, 0x11FF),  # Hangul jamo
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x9FFF),  # Kana, Bopomofo, Han
    (0xAC00, 0xD7FF),  # Hangul, whose words are joined to their particles
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
_OPTIONAL_MARKS = (
    (0x0300, 0x036F),  # Accents
    (0x0591, 0x05C7),  # Hebrew points
    (0x064B, 0x065F),  # Arabic vowels
    (0xFE00, 0xFE0F),  # Variation selectors
    (0xE0100, 0xE01EF),
)
_STROKED = str.maketrans("øłđħı", "oldhi")
_MOST_REMEMBERED = 20_000
_HALF_WIDTH_KANA = re.compile("[\uff66-\uff9f]+")
_MARKUP = re.compile(r"`+|^#{1,6} |(?<![A-Za-z0-9])\*\*([^*\n]+)\*\*", re.MULTILINE)
_LINK_LABEL = re.compile(r"!?\[([^][\n]+)\](?=\((?:https?|hm)://)")
_TERM = re.compile(r"\|(.)\|(?=\|(.)|)|([^ |]+)")


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= ord(character) <= last for first, last in ranges)


def _classed(character: str) -> str:
    category = unicodedata.category(character)
    if category == "So":
        return f" {character} "
    if category[0] in "LMN":
        return f"|{character}|" if _within(character, _UNSPACED) else character
    return "" if category == "Cf" and character != "\N{ZERO WIDTH SPACE}" else " "


class _Folding(dict[int, str]):
    """For `str.translate`. One character at a time, so that a snippet can find its way back."""

    def __missing__(self, code: int) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        character = chr(code)
        # A sign such as ™ is not the end of the word before it.
        gap = " " if unicodedata.category(character) == "So" else ""
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
        bare = "".join(part for part in parts if not _within(part, _OPTIONAL_MARKS)).translate(_STROKED)
        self[code] = folded = gap + "".join(map(_classed, unicodedata.normalize("NFC", bare))) + gap
        return folded


FOLDING = _Folding()


def readable(text: str) -> str:
    """On one line, with composed characters, and without markdown's commonest marks."""
    text = _LINK_LABEL.sub(r" \1 ", _MARKUP.sub(r"\1", text))
    text = _HALF_WIDTH_KANA.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    return readable(text).translate(FOLDING)


def terms_in(folded: str) -> list[str]:
    if "|" not in folded:
        return [word[:LONGEST_TERM] for word in folded.split()]
    return [word[:LONGEST_TERM] or first + second for first, second, word in _TERM.findall(folded)]


def passages_in(text: str) -> Iterator[list[str]]:
    """All but a very long text is one passage."""
    terms = terms_in(fold(text))
    start, seen = 0, Counter[str]()
    for place, term in enumerate(terms if len(terms) > MOST_REPEATS else ()):
        if seen[term] == MOST_REPEATS or place - start == LONGEST_PASSAGE:
            yield terms[start:place]
            start = place - LONGEST_PHRASE
            seen = Counter(terms[start:place])
        seen[term] += 1
    if terms:
        yield terms[start:]
