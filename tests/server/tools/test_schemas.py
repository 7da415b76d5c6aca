import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from seed_agents.protocol.errors import Malformed
from seed_agents.server.tools import schemas
from seed_agents.server.tools.schemas import check_schema, problems

TREE = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {
        "pattern": {"type": "string", "pattern": "^[a-z]+$"},
        "tags": {"type": "array", "uniqueItems": True},
        "children": {"type": "array", "items": {"$ref": "#"}},
        "size": {"anyOf": [{"$ref": "#/$defs/count"}, {"type": "null"}]},
    },
    "required": ["pattern"],
    "additionalProperties": False,
    "$defs": {"count": {"type": "integer", "minimum": 0}},
}
TOO_LONG = ["$: checking this against the schema takes too long. Simplify the schema."]


def nested(levels):
    return {"items": nested(levels - 1)} if levels else {}


def test_problems_name_their_place():
    check_schema(TREE)
    assert problems(TREE, {"pattern": "oak", "size": None, "children": [{"pattern": "ash"}]}) == []
    assert problems(TREE, {"tags": [{"a": 1}, {"a": 1.0}], "children": [{"pattern": "A"}]}) == [
        "$.tags: the items are not all different",
        "$.children[0].pattern: 'A' does not match '^[a-z]+$'",
        "$: 'pattern' is a required property",
    ]


@pytest.mark.parametrize(
    ("schema", "complaint"),
    [
        ({"type": "text"}, r"\$\.type"),
        ({"required": "name"}, "not of type 'array'"),
        ({"properties": {"a": {"pattern": "("}}}, "pattern"),
        ({"pattern": "(?=a)"}, "look-around"),
        ({"$ref": "#/$defs/missing"}, "points at nothing"),
        ({"required": ["a"], "$ref": "#/required/x"}, "points at nothing"),
        ({"items": {"patternProperties": {"a": {}}}}, "patternProperties"),
        ({"unevaluatedProperties": False}, "not supported"),
        ({"description": "x" * 70_000}, "64 KiB"),
        (nested(40), "32 levels"),
    ],
)
def test_a_bad_schema_is_refused_with_its_fault(schema, complaint):
    with pytest.raises(Malformed, match=complaint):
        check_schema(schema)


def test_nothing_is_fetched(tmp_path):
    (tmp_path / "open.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/schema.json"
        for schema in ({"$ref": url}, {"$ref": (tmp_path / "open.json").as_uri()}, {"$dynamicRef": url}):
            with pytest.raises(Malformed):
                check_schema(schema)
            assert "cannot be used" in problems(schema, 1)[0]
        assert problems({"$id": url, "$schema": url, "items": {"$ref": "#"}}, [[]]) == []
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("dialect", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_a_pattern_that_backtracks_ends(dialect):
    schema = {"items": {"pattern": "^(a+)+$", **dialect}}
    assert "does not match" in problems(schema, ["a" * 5000 + "!"])[0]


def test_endless_or_exploding_references_end(monkeypatch):
    monkeypatch.setattr(schemas, "CPU_SECONDS", 0.2)
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(50)}
    assert problems({"$ref": "#/$defs/d0", "$defs": doubling | {"d50": {}}}, 1) == TOO_LONG
    assert problems({"$ref": "#"}, 1) == TOO_LONG
    with pytest.raises(Malformed, match="too long"):
        check_schema({"anyOf": [{"pattern": rf"\w{{100}}{n}"} for n in range(2000)]})


def test_many_items_are_compared_and_few_problems_reported():
    items = [{"n": n} for n in range(50_000)]
    assert problems({"uniqueItems": True}, items) == []
    assert len(problems({"items": {"type": "string"}}, items)) == schemas.MOST_PROBLEMS


values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.text("abA", max_size=2),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*TREE["properties"]]), inner)
    ),
)


@settings(derandomize=True, deadline=None)
@given(values, values)
def test_it_agrees_with_the_stock_validator(tags, size):
    for value in (tags, {"pattern": "a", "tags": tags}, {"pattern": size}, {"pattern": "a", "size": size}):
        assert (problems(TREE, value) == []) == Draft202012Validator(TREE).is_valid(value)
