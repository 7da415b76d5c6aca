import re

from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.channels.splitting import length, split

quick = settings(derandomize=True, max_examples=100, deadline=None)
limits = st.integers(100, 300)
words = st.sampled_from(["word", " ", "\n", "\n\n", ". ", "😀", "한글", "e\u0301", "👩\u200d🔬", "x" * 90])
prose = st.lists(st.tuples(words, st.integers(1, 40)), max_size=20).map(
    lambda runs: "".join(word * times for word, times in runs)
)


def ink(text):
    return "".join(text.split())


@quick
@given(st.lists(prose | st.sampled_from(["\n```", "\n````py\n", "~~~", "`" * 50]) | st.text()), limits)
def test_any_text_gives_parts_that_fit_and_are_not_blank(pieces, limit):
    assert all(part.strip() and length(part) <= limit for part in split("".join(pieces), limit))


@quick
@given(prose, limits)
def test_prose_loses_only_spaces_and_keeps_its_characters_whole(text, limit):
    parts = list(split(text, limit))
    assert ink("".join(parts)) == ink(text)
    assert not any(part[0] in "\u0301\u200d🔬" for part in parts)


@quick
@given(prose, prose, prose, limits)
def test_every_part_closes_the_code_block_that_it_opens(before, code, after, limit):
    parts = list(split(f"{before}\n```python\n{code}\n```\n{after}", limit))
    assert all(re.findall(r"^```\w*$", part, re.M) in ([], ["```python", "```"]) for part in parts)
    assert ink(re.sub("```(python)?", "", "\n".join(parts))) == ink(before + code + after)


def test_it_cuts_between_paragraphs_and_keeps_the_indentation_of_code():
    first, second = "a " * 30 + "end.", "b " * 30 + "end."
    assert list(split(f"{first}\n\n{second}", 100)) == [first, second]
    parts = list(split("```py\n" + "    x = 1\n" * 15 + "```", 100))
    assert len(parts) == 2
    assert all(part.startswith("```py\n    x = 1\n") for part in parts)


def test_a_text_that_just_fits_stays_whole():
    assert list(split("😀" * 50, 100)) == ["😀" * 50]
    assert len(list(split("😀" * 51, 100))) == 2
