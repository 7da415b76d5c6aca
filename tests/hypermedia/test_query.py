import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.hypermedia.query import MAX_NESTING, OPERATORS, compile_query
from seed_agents.protocol import cbor
from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import KeyPair

ID = KeyPair(bytes(32)).account_id
seeded = settings(derandomize=True, max_examples=80, deadline=None)


def compared(key, operator, **value):
    return {"comparison": {"key": key, "operator": OPERATORS[operator], "value": value}}


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff status = done\r\n", compared("status", "=", stringValue="done")),
        ("rank>=-2", compared("rank", ">=", intValue="-2")),
        ('rank=="2"', compared("rank", "=", stringValue="2")),
        ("zip=007", compared("zip", "=", stringValue="007")),
        ("due<2031-04-01", compared("due", "<", stringValue="2031-04-01")),
        ("ripe!=True", compared("ripe", "!=", boolValue=True)),
        ("not=“a b”", compared("not", "=", stringValue="a b")),
        ("name:o'clock", {"stringMatch": {"key": "name", "value": "o'clock", "prefix": False}}),
        ("a.b^'Q 3'", {"stringMatch": {"key": "a.b", "value": "Q 3", "prefix": True}}),
        ("not has:due", {"not": {"filter": {"exists": {"key": "due"}}}}),
        ("missing:due", {"missing": {"key": "due"}}),
        (f"in:{ID}", {"spaceMatch": {"space": ID}}),
        (f"in:https://seed.example/hm/{ID}/a?v=x", {"urlMatch": {"url": f"hm://{ID}/a", "prefix": True}}),
        ("path:/a/*", {"pathMatch": {"path": "/a", "prefix": True}}),
        ("path:a/b/", {"pathMatch": {"path": "/a/b", "prefix": False}}),
    ],
)
def test_a_condition(text, expected):
    assert compile_query(text) == expected


def test_and_binds_tighter_than_or_and_may_be_left_out():
    a, b, c = ({"exists": {"key": key}} for key in "abc")
    assert compile_query("has:a has:b or has:c") == {"or": {"filters": [{"and": {"filters": [a, b]}}, c]}}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("pears", "at “pears”"),
        ("a=1 AND", "at the end"),
        ("(a=1", "closing bracket"),
        ("a=1)", "end of the query"),
        ('a="open', "a condition"),
        ("a=>1", "a condition"),
        ("in:somewhere", "account id"),
        ("(" * 2000, "levels deep"),
    ],
)
def test_a_mistake_is_placed(text, said):
    with pytest.raises(Malformed, match=said):
        compile_query(text)


def test_the_deepest_query_fits_a_request():
    text = "a=1 OR a=2 AND (" * MAX_NESTING + "a=1 OR a=2 AND a=3" + ")" * MAX_NESTING
    request = {"filter": {"and": {"filters": [compile_query(text)]}}}
    assert cbor.decode(cbor.encode(request)) == request


def _term(key, operator, value):
    if isinstance(value, str):
        return f"{quoted(key)} {operator} {quoted(value)}", compared(key, operator, stringValue=value)
    typed = {"boolValue": value} if isinstance(value, bool) else {"intValue": str(value)}
    return f"{quoted(key)}{operator}{value}", compared(key, operator, **typed)


def _group(kind, members):
    return "(" + f" {kind.upper()} ".join(text for text, _ in members) + ")", {
        kind: {"filters": [f for _, f in members]}
    }


values = st.text(max_size=8) | st.booleans() | st.integers(-(10**17), 10**17)
queries = st.recursive(
    st.builds(_term, st.text(max_size=8), st.sampled_from(list(OPERATORS)), values),
    lambda inner: (
        inner.map(lambda each: (f"NOT {each[0]}", {"not": {"filter": each[1]}}))
        | st.builds(_group, st.sampled_from(["and", "or"]), st.lists(inner, min_size=2, max_size=3))
    ),
    max_leaves=8,
)


@seeded
@given(queries)
def test_any_filter_can_be_written_as_a_query(query):
    text, expected = query
    assert compile_query(text) == expected


@seeded
@given(
    st.lists(
        st.sampled_from([*"()\"'\\=!<:^ a1*", " AND ", " OR ", "NOT ", "in:", "path:", "a=1"]), max_size=12
    )
)
def test_any_text_is_one_filter_or_a_clear_error(pieces):
    try:
        assert len(compile_query("".join(pieces))) == 1
    except Malformed as error:
        assert str(error).startswith(("Expected", "in:"))
