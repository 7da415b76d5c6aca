import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.cli.chat.screen import Screen, plain

SEQUENCES = ["\x1b[31m", "\x1b[2J", "\x1b]0;title\x07", "\x1b]52;c;aGk=\x1b\\", "\x1bc", "\x9b1A", "\r", "\b"]


def streamed(pieces):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        screen = Screen()
        for piece in pieces:
            screen.stream(piece)
        screen.end_answer()
    return out.getvalue()


@pytest.mark.parametrize("sequence", SEQUENCES)
def test_a_sequence_goes_whole_wherever_it_is_cut(sequence):
    assert streamed(f"梨 a{sequence}b\tc") == "梨 ab\tc\n"


def test_a_sequence_that_never_ends_hides_no_text():
    assert streamed(["a\x1b]0;b", "c\nd\x1b]"]) == "a0;bc\nd\n"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*SEQUENCES, *"\x1b[]m;0a\n\\\x07\x9d\u202e"])))
def test_no_control_character_gets_through(pieces):
    for shown in (streamed(pieces), plain("".join(pieces))):
        assert shown.replace("\n", "").isprintable()
