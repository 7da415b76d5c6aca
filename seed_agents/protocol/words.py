"""Accounts from BIP-39 recovery words, derived as Seed's own apps derive them."""

import re
import unicodedata
from difflib import get_close_matches

from mnemonic import Mnemonic
from slip10 import SLIP10

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair

_SEED_ACCOUNT_PATH = "m/44'/104109'/0'"
_WORD_COUNTS = (12, 15, 18, 21, 24)
_ENGLISH = Mnemonic("english")

_RECOVERY_FILE = """\
Seed account recovery

Keep this file private: anyone who reads it can act as you.
Keep it safe: nobody can reset these words, and there is no other way into the account.
To sign in, upload this file or paste its text.

Recovery words: {words}

Account id: {account_id}
"""
_WORDS_LABEL = re.compile(r"recovery\s+words:", re.IGNORECASE)
_ACCOUNT_LABEL = re.compile(r"account\s+id:\s*(\w*)", re.IGNORECASE)
_NUMBERED_WORD = re.compile(r"(?:(\d{1,2})\W{0,8})?([^\W\d_]+)")


def new_words() -> str:
    return _ENGLISH.generate()


def recovery_file(words: str, account_id: str) -> str:
    """Text for a person to keep, which `key_from_words` accepts whole."""
    return _RECOVERY_FILE.format(words=words, account_id=account_id)


def key_from_words(text: str, passphrase: str = "") -> KeyPair:
    """Letter case, numbering, punctuation and line breaks in `text` make no difference."""
    listed, *after = _ACCOUNT_LABEL.split(_WORDS_LABEL.split(text)[-1])
    phrase = _checked_phrase(_words_in(listed))
    master = SLIP10.from_seed(Mnemonic.to_seed(phrase, passphrase), curve_name="ed25519")
    key = KeyPair(master.get_privkey_from_path(_SEED_ACCOUNT_PATH))
    if after and not key.account_id.lower().startswith(after[0].lower()):
        cause = "Check the passphrase, or leave it empty" if passphrase else "They may need a passphrase"
        raise Malformed(f"These words do not open the account named beside them. {cause}.")
    return key


def _words_in(text: str) -> list[str]:
    found = _NUMBERED_WORD.findall(unicodedata.normalize("NFKC", text).lower())
    by_number = {int(number): word for number, word in found if number}
    places = range(1, len(found) + 1)
    # Words copied from numbered columns arrive row by row: 1, 7, 2, 8…
    if by_number.keys() == set(places):
        return [by_number[place] for place in places]
    return [word for _, word in found]


def _checked_phrase(words: list[str]) -> str:
    for place, word in enumerate(words[: max(_WORD_COUNTS)], 1):
        if word not in _ENGLISH.wordlist:
            close = get_close_matches(word, _ENGLISH.wordlist, n=1, cutoff=0.7)
            hint = f"Did you mean “{close[0]}”?" if close else "Check its spelling."
            raise Malformed(f"Word {place}, “{word[:20]}”, is not a recovery word. {hint}")
    if len(words) not in _WORD_COUNTS:
        raise Malformed(f"An account has 12, 15, 18, 21 or 24 recovery words, but this has {len(words)}.")
    phrase = " ".join(words)
    if not _ENGLISH.check(phrase):
        raise Malformed("These words do not fit together. Check their order, and that each is the right one.")
    return phrase
