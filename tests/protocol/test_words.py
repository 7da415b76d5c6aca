import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mnemonic import Mnemonic

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.words import key_from_words, recovery_file
from tests.support.recovery import ACCOUNT_ID, WORDS

VARIED = "legal winner thank year wave sausage worth useful legal winner thank yellow"
NUMBERED = [f"{place}. {word}" for place, word in enumerate(VARIED.split(), 1)]
FILE = recovery_file(VARIED, key_from_words(VARIED).account_id)


def test_the_known_phrase_gives_the_known_account():
    assert key_from_words(WORDS).account_id == ACCOUNT_ID


def test_a_passphrase_gives_another_account_however_its_accents_are_composed():
    composed, decomposed = (key_from_words(WORDS, text).account_id for text in ("caf\xe9", "cafe\u0301"))
    assert composed == decomposed != ACCOUNT_ID


@pytest.mark.parametrize(
    "pasted",
    [
        f"\ufeff  {VARIED.title()}.\r\n",
        str(VARIED.split()),
        "\r\n".join(NUMBERED),
        " ".join(NUMBERED).replace(". ", ")"),
        "\n".join(NUMBERED).replace(". ", "\n"),
        "\n".join(f"{left}\t{right}" for left, right in zip(NUMBERED[:6], NUMBERED[6:], strict=True)),
        VARIED.replace("legal", "ｌｅｇａｌ"),
        FILE,
        FILE.upper(),
        FILE.replace("\n", " "),
        FILE.strip()[:-5],
    ],
)
def test_words_as_people_paste_them(pasted):
    assert key_from_words(pasted).seed == key_from_words(VARIED).seed


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.sampled_from([16, 20, 24, 28, 32]).flatmap(lambda size: st.binary(min_size=size, max_size=size)),
    st.text(" ,;-\t\r\n\xa0\u3000", min_size=1, max_size=4),
)
def test_separators_and_case_make_no_difference(entropy, separator):
    words = Mnemonic("english").to_mnemonic(entropy)
    assert key_from_words(words.upper().replace(" ", separator)).seed == key_from_words(words).seed


@pytest.mark.parametrize(
    ("text", "passphrase", "cause"),
    [
        (VARIED.replace("sausage", "sausige"), "", "Word 6, “sausige”.*Did you mean “sausage”"),
        (VARIED.replace("year wave", "wave year"), "", "Check their order"),
        (VARIED.removesuffix(" yellow"), "", "this has 11"),
        ("legal " * 10_000, "", "this has 10000"),
        (FILE, "stray", "Check the passphrase"),
    ],
    ids=["misspelt", "swapped", "short", "long", "passphrase"],
)
def test_a_mistake_is_named(text, passphrase, cause):
    with pytest.raises(Malformed, match=cause):
        key_from_words(text, passphrase)
