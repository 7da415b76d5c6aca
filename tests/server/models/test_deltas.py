"""Joining a stream's events changes how many there are, and nothing that a reader makes of them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.models.deltas import joined
from tests.support.model_chat import ONE_OF_EACH_API, STAND_INS
from tests.support.model_script import Reply, Request
from tests.support.model_wires import event


def chunk(delta, **choice):
    return event({"choices": [{"index": 0, "delta": delta, **choice}]}).encode()


def deltas_in(stream):
    lines = [line for line in stream.split(b"\n") if line.strip()]
    return [json.loads(line[5:])["choices"][0]["delta"] for line in lines]


@pytest.mark.parametrize("provider", ONE_OF_EACH_API)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_thousand_tokens_that_come_together_are_a_few_events(provider, newline):
    wire, name = STAND_INS[provider]
    body = {"model": name, "reasoning": {"summary": "auto"}}
    request = Request("POST", f"/v1beta/models/{name}:streamGenerateContent", {}, {}, body, 1)
    reply = Reply("🚲 on " * 1000, chunk=5)
    stream = joined("".join(wire.events(reply, request)).replace("\n", newline).encode())
    assert stream.count(b"data:") < 12
    assert reply.text.encode() in stream


@pytest.mark.parametrize(
    "other",
    [
        chunk({"content": "b"}, finish_reason="length"),
        chunk({"reasoning": "b"}),
        chunk({"content": "b", "tool_calls": [{"index": 0}]}),
        chunk({"content": ["b"]}),
        b'data: {"choices": [{"delta": {"content": "\\ud83d"}}]}\n\n',
        b": keep-alive\n\n",
        b"data: [DONE]\n\n",
        b"data: 5\n\n",
    ],
)
def test_any_other_event_passes_untouched_and_in_its_place(other):
    stream = chunk({"content": "a"}) + other + chunk({"content": "c"})
    assert joined(stream) == stream


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["content", "reasoning"]), st.text(max_size=4)), max_size=12),
    st.lists(st.integers(0, 1000), max_size=4),
)
def test_the_text_is_the_same_wherever_the_stream_is_cut(pieces, cuts):
    def letters(stream):
        return [(key, each) for delta in deltas_in(stream) for key, text in delta.items() for each in text]

    stream = b"".join(chunk({key: text}) for key, text in pieces)
    bounds = [0, *sorted(cuts), None]
    bursts = [stream[start:end] for start, end in zip(bounds, bounds[1:], strict=False)]  # noqa: RUF007
    assert letters(b"".join(map(joined, bursts))) == letters(stream)
