"""Terms, queries and snippets."""

import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Refusal
from seed_agents.server.search import snippets, terms
from seed_agents.server.search.query import parse
from seed_agents.server.search.snippets import snippet
from seed_agents.server.search.terms import fold, passages_in, readable, terms_in
from tests.support.searching import bracketed

quick = settings(derandomize=True, deadline=None, max_examples=120, database=None)
TRICKY = "aAbé e\u0301ß İ1ﬁＡｶﾞが회의록東京。㍿™🌱\u200d\ufe0f\u00ad\0\n'\"*:|&!\\()_-कि"
texts = st.text(TRICKY, max_size=30) | st.text(max_size=20)


def terms_of(text):
    return terms_in(fold(text))


def occurs(phrase, among):
    *whole, last = phrase.terms
    return any(
        among[at - len(whole) : at] == whole and (term.startswith(last) if phrase.is_open else term == last)
        for at, term in enumerate(among)
        if at >= len(whole)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Café, STRASSE/Straße_2", "cafe strasse strasse 2"),
        ("ＧＰＴ를 회의록에", "gpt 를 회의 의록 록에 에"),
        ("ｶﾞｽ、かが", "ガス ス かが が"),
        ("Łódź İzmir Seed™ co\u00adop", "lodz izmir seed tm coop"),
        ("**회의**록 2**8**2 `x`", "회의 의록 록 2 8 2 x"),
        ("हिन्दी🌱", "हिन्दी 🌱"),
    ],
)
def test_terms(text, expected):
    assert terms_of(text) == expected.split()


def test_a_link_loses_its_brackets_and_code_keeps_them():
    text = "See [the guide](https://example.org/a) and calls[0](x)"
    assert readable(text) == "See the guide (https://example.org/a) and calls[0](x)"


@quick
@given(texts)
def test_terms_hold_no_index_syntax_and_ignore_composition(text):
    assert terms_of(unicodedata.normalize("NFD", text)) == terms_of(text)
    for term in terms_of(text):
        assert 0 < len(term) <= terms.LONGEST_TERM
        assert all(each.isalnum() if each.isascii() else not each.isspace() for each in term)


@quick
@given(texts, st.text("ab회의東", min_size=1, max_size=6), texts)
def test_what_a_text_holds_is_found_and_marked(before, wanted, after):
    text = f"{before * 4} {wanted} {after * 8}"
    for query in (wanted, f'"{wanted}"', wanted[:-1] or wanted):
        [phrase] = parse(query)
        assert occurs(phrase, terms_of(text))
        pieces = snippet(text, [phrase])
        shown = "".join(piece.text for piece in pieces)
        assert shown.strip("…") in readable(text)
        assert len(shown) <= snippets.LENGTH + 2
        assert occurs(phrase, terms_of(next(piece.text for piece in pieces if piece.marked)))


@quick
@given(texts, st.text(TRICKY, max_size=4))
def test_a_snippet_has_a_mark_exactly_when_the_index_would_match(text, query):
    for phrase in parse(query):
        assert any(piece.marked for piece in snippet(text, [phrase])) == occurs(phrase, terms_of(text))


@pytest.mark.parametrize("words", [["a", "b"] * 600, [f"w{number}" for number in range(9000)]])
def test_long_texts_are_split_to_fit_postgres_and_no_phrase_is_cut(words):
    first, *rest = passages = list(passages_in(" ".join(words)))
    assert rest
    assert first + [term for each in rest for term in each[terms.LONGEST_PHRASE :]] == words
    for each in passages:
        assert len(each) <= terms.LONGEST_PASSAGE
        assert max(Counter(each).values()) <= terms.MOST_REPEATS


def test_punctuation_ends_the_last_word():
    shown = [bracketed(snippet("Cats like C++", parse(query))) for query in ("c++", "c*")]
    assert shown == ["Cats like [C]++", "[Cats] like [C]++"]


def test_a_snippet_shows_where_the_words_are_together():
    text = "Kale first. " + "filler " * 60 + "Sow the kale in\nApril. " + "more " * 60
    shown = bracketed(snippet(text, parse("kale apr")))
    assert shown.startswith("…filler filler filler Sow the [kale] in [April]. more")
    assert shown.endswith(" more…")


@pytest.mark.parametrize(("query", "limit"), [("x" * 257, "256 characters"), ("회" * 66, "64 words")])
def test_a_long_query_is_refused(query, limit):
    with pytest.raises(Refusal, match=limit):
        parse(query)
