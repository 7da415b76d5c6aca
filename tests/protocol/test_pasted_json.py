import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted_json import parse_object

WRAPPINGS = [
    "{}",
    "\ufeff{}\r\n",
    "```json\n{}\n```",
    "\n ~~~\r\n{}\r\n~~~ \n",
    "```JSON {}```",
    "\xa0{}\u200b",
]
TEXT = st.text('a"\\`“,}\xa0\ufeff\u2028\n', max_size=6)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(TEXT, TEXT | st.lists(st.integers())), st.sampled_from(WRAPPINGS), st.booleans())
def test_wrapping_changes_nothing_within(value, wrapping, indented):
    text = json.dumps(value, ensure_ascii=False, indent="\xa0\xa0" if indented else None)
    assert parse_object(wrapping.format(text), "Schema") == value


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('{}[]",:\\ \n`“a1', max_size=20))
def test_anything_else_is_an_object_or_explained(text):
    with suppress(Malformed):
        assert isinstance(parse_object(text, "Schema"), dict | None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('```\n{\n"a": [1,\n]}\n```', "line 3: remove the comma"),
        ("{\r\n“a”: 1}", "line 2: it has a curly quote"),
        ('{"a": "b”,\n"c": 1}', "line 1: a string is not closed"),
        ("{'a': 1}", "line 1: it has a single quote"),
        ('{\n// why\n"a": 1}', "line 2: it has a comment"),
        ('{"a": True}', "lower case"),
        ("{a: 1}", "needs double quotes"),
        ('{"a": 1\n\n"b": 2}', "line 1: a comma or a closing bracket is missing"),
        ('{"a": {\n"b": 2}', "line 2: it ends too soon"),
        ('{"a": 1, "a": 2}', "“a” is there twice"),
        ('{"a": 1e999}', "not a number"),
        ("[]", "must be a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(Malformed, match=message):
        parse_object(text, "Schema")
