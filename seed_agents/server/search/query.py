"""What a person typed, as phrases that must all occur. Only quotation marks mean anything in it."""

import re
from dataclasses import dataclass

from seed_agents.protocol.actions import LONGEST_QUERY, QUERY_TOO_LONG
from seed_agents.protocol.errors import Refusal
from seed_agents.server.search.terms import LONGEST_PHRASE, LONGEST_TERM, fold, terms_in

_QUOTES = re.compile('["“”„«»「」『』\uff02]')
_BREAKS = re.compile("[\\s、。\uff0c]+")
_WORD_ENDS = tuple("+#.,?!")
_PIECE = re.compile(r"(?:\|.\|)+|[^ |]+")


@dataclass(frozen=True)
class Phrase:
    terms: tuple[str, ...]
    is_open: bool
    """Its last term is only the start of one."""
    pattern: str
    """Finds it in folded text."""


def parse(query: str) -> list[Phrase]:
    """Empty if there is no word in it."""
    if len(query) > LONGEST_QUERY:
        raise Refusal(QUERY_TOO_LONG)
    parts = _QUOTES.split(query)
    chunks = [
        (folded, bool(number % 2) and number < len(parts) - 1)
        for number, part in enumerate(parts)
        for folded in map(fold, [part] if number % 2 else _BREAKS.split(part))
        if folded.strip()
    ]
    # Punctuation ends a word, or `C++` would find every word that starts with a C.
    is_ended = query.rstrip().endswith(_WORD_ENDS)
    phrases = [
        _phrase(folded, may_go_on=place == len(chunks) and not (is_closed or is_ended))
        for place, (folded, is_closed) in enumerate(chunks, 1)
    ]
    if sum(len(phrase.terms) for phrase in phrases) > LONGEST_PHRASE:
        raise Refusal(
            f"A search can have at most {LONGEST_PHRASE} words. "
            "In Chinese, Japanese and Korean, each character counts as one."
        )
    return list(dict.fromkeys(phrases))


def _phrase(folded: str, may_go_on: bool) -> Phrase:
    terms, (*earlier, last) = terms_in(folded), _PIECE.findall(folded)
    pattern = " *".join([*(_pattern(piece, False) for piece in earlier), _pattern(last, may_go_on)])
    if not last.startswith("|"):
        return Phrase(tuple(terms), may_go_on, pattern)
    # The text may have more characters after the last, so that has no term of its own there.
    is_alone = last.count("|") == 2
    return Phrase(tuple(terms if is_alone else terms[:-1]), is_alone, pattern)


def _pattern(piece: str, may_go_on: bool) -> str:
    if piece.startswith("|"):
        return re.escape(piece)
    ending = "[^ |]*" if may_go_on or len(piece) >= LONGEST_TERM else "(?![^ |])"
    word = re.escape(piece[:LONGEST_TERM])
    # A pattern that starts with plain text is found many times faster.
    return f"{word}(?<![^ |]{word}){ending}"
