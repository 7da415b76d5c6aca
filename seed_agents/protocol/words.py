"""Accounts from BIP-39 recovery words, derived as Seed's own apps derive them."""

from mnemonic import Mnemonic
from slip10 import SLIP10

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair

_SEED_ACCOUNT_PATH = "m/44'/104109'/0'"


def new_words() -> str:
    return Mnemonic("english").generate()


def key_from_words(words: str, passphrase: str = "") -> KeyPair:
    phrase = " ".join(words.lower().split())
    if not Mnemonic("english").check(phrase):
        raise Malformed("These are not valid recovery words.")
    master = SLIP10.from_seed(Mnemonic.to_seed(phrase, passphrase), curve_name="ed25519")
    return KeyPair(master.get_privkey_from_path(_SEED_ACCOUNT_PATH))
