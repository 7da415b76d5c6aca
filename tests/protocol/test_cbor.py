import dag_cbor
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol import cbor
from seed_agents.protocol.cid import Cid
from seed_agents.protocol.errors import Malformed
from tests.support.sdk import run_sdk

scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False).filter(lambda number: not number.is_integer())
    | st.text()
    | st.binary()
)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=20
)
seeded = settings(derandomize=True, deadline=None, database=None)


@seeded
@given(values)
def test_agrees_with_an_independent_codec_and_round_trips(value):
    encoded = cbor.encode(value)
    assert encoded == dag_cbor.encode(value)
    assert cbor.decode(encoded) == value


@settings(seeded, max_examples=500)
@given(st.binary(max_size=24))
def test_any_bytes_are_refused_or_decode_to_something_encodable(data):
    try:
        value = cbor.decode(data)
    except Malformed:
        return
    assert cbor.decode(cbor.encode(value)) == value


def test_writes_the_same_bytes_as_the_sdk():
    samples = [
        {"zz": 1.0, "a": -0.0, "größe": 0.5, "日本": [None, True, 2.0**53, 1e300, -(2**53) + 1], "": 2**70},
        ["lone \ud83d surrogate", "🌱", {"b": {"aa": 1, "é": 2, "z": 3}}],
    ]
    theirs = run_sdk('const c = await sdk("cbor"); return input.map((v) => hex(c.encode(v)));', samples)
    assert [cbor.encode(sample).hex() for sample in samples] == theirs


def test_links_round_trip_and_bytes_that_look_like_one_stay_bytes():
    link = Cid.of_blob(b"blob")
    assert cbor.decode(cbor.encode([link, link.raw])) == [link, link.raw]


def test_undefined_reads_as_none():
    assert cbor.decode(bytes.fromhex("a2 6161 f7 6162 81f7")) == {"a": None, "b": [None]}


def test_encoded_values_are_spliced_in():
    event = {"seq": 1, "id": "a"}
    assert cbor.encode({"events": [cbor.Encoded(cbor.encode(event))]}) == cbor.encode({"events": [event]})


@pytest.mark.parametrize(
    "data",
    {
        "empty": "",
        "cut short": "a1 6161",
        "trailing bytes": "01 02",
        "duplicate key": "a2 6161 01 6161 02",
        "integer key": "a1 01 01",
        "bytes key": "a1 4101 01",
        "indefinite list": "9f 01 ff",
        "NaN": "fb 7ff8000000000000",
        "date tag": "c1 01",
        "big number tag": "c2 4101",
        "link to text": "d82a 6161",
        "simple value": "e0",
        "bad UTF-8": "61 ff",
        "huge length": "9b 7fffffffffffffff",
        "too deep": "81" * 5000 + "01",
    }.items(),
    ids=lambda case: case[0],
)
def test_refuses_what_dag_cbor_forbids(data):
    with pytest.raises(Malformed):
        cbor.decode(bytes.fromhex(data[1]))


@pytest.mark.parametrize("value", [float("nan"), float("inf"), {1: 2}, {1}, object()])
def test_refuses_to_write_what_has_no_form(value):
    with pytest.raises(Malformed):
        cbor.encode({"value": value})
