import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keyfile import read_key_file, text_of, write_key_file
from seed_agents.protocol.keys import KeyPair
from tests.support.sdk import run_sdk

KEY = KeyPair(bytes(range(224, 256)))
PLAIN = write_key_file(KEY)
PASSWORD = " pässword 🔑"


@pytest.fixture(scope="module")
def by_the_sdk():
    return run_sdk(
        """
        const {create, load, stringify} = await sdk("keyfile");
        const {seed, publicKey} = await load(input.ours);
        const write = async (more) => stringify(await create({publicKey, key: seed, ...more}));
        return {
          seed: hex(seed),
          plain: await write({}),
          locked: await write({password: input.password, profile: {name: "Équipe"}}),
        };
        """,
        {"ours": PLAIN, "password": PASSWORD},
    )


def test_the_sdk_reads_our_file_and_we_read_its(by_the_sdk):
    assert by_the_sdk["seed"] == KEY.seed.hex()
    assert read_key_file(by_the_sdk["plain"]).key.seed == KEY.seed
    opened = read_key_file(by_the_sdk["locked"], PASSWORD)
    assert (opened.key.seed, opened.name) == (KEY.seed, "Équipe")


@pytest.mark.parametrize(("password", "cause"), [("", "Enter its password"), ("nope", "does not open")])
def test_a_missing_or_wrong_password_is_named(by_the_sdk, password, cause):
    with pytest.raises(Malformed, match=cause):
        read_key_file(by_the_sdk["locked"], password)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("memoryCost", 2**31),
        ("memoryCost", 1),
        ("timeCost", 10**6),
        ("parallelism", 0),
        ("saltB64", "AAAAAAAA"),
    ],
)
def test_an_unreasonable_cost_is_refused_before_any_work(by_the_sdk, field, value):
    contents = json.loads(by_the_sdk["locked"])
    contents["encryption"]["argon2"][field] = value
    with pytest.raises(Malformed, match=field):
        read_key_file(json.dumps(contents), PASSWORD)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_as_editors_save_it(encoding):
    saved = f"\n{PLAIN}\n".replace("\n", "\r\n").encode(encoding)
    assert read_key_file(text_of(saved)).key.seed == KEY.seed


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"publicKey": KeyPair(bytes(32)).account_id}, "publicKey does not match"),
        ({"keyB64": "AAAA"}, "32 bytes"),
        ({"keyB64": "not base64!"}, "keyB64"),
        ({"keyB64": None}, "keyB64"),
        ({"encryption": {"kdf": "scrypt"}}, "kdf"),
    ],
)
def test_a_damaged_file_is_named(change, cause):
    with pytest.raises(Malformed, match=cause):
        read_key_file(json.dumps(json.loads(PLAIN) | change))


@settings(derandomize=True, max_examples=200)
@given(st.integers(0, len(PLAIN)), st.integers(0, 8), st.binary(max_size=8))
def test_damage_never_gives_another_key(start, length, noise):
    damaged = PLAIN.encode()[:start] + noise + PLAIN.encode()[start + length :]
    with suppress(Malformed):
        assert read_key_file(text_of(damaged)).key.seed == KEY.seed
