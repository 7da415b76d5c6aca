import re

from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.approvals import as_text, visible


def test_what_cannot_be_seen_is_spelled_out_and_real_words_are_not():
    assert visible("봄 café\tא\n") == "봄 café\tא\n"
    assert visible("a\u202eb\u200b\r\x1b\xa0\u3164\U000e0041") == (
        "a⟨U+202E⟩b⟨U+200B⟩⟨U+000D⟩⟨U+001B⟩⟨U+00A0⟩⟨U+3164⟩⟨U+E0041⟩"
    )


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_characters="⟨")))
def test_nothing_is_lost(text):
    assert re.sub(r"⟨U\+(\w+)⟩", lambda found: chr(int(found[1], 16)), visible(text)) == text


def test_a_value_cannot_pass_for_another_field():
    arguments = {"code": "x\nruntime: safe", "a\nb": " ", "options": {"n": 1}}
    assert as_text("execute", arguments).split("\n") == [
        *("execute", "code:", "│ x", "│ runtime: safe", 'a⟨U+000A⟩b: " "'),
        *("options:", "│ {", '│   "n": 1', "│ }"),
    ]
