"""The stand-ins send what the vendors' own SDKs declare."""

from types import SimpleNamespace

import pytest
from anthropic import types as anthropic
from google.genai import types as google
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter

from tests.support.model_script import Reply, ToolCall
from tests.support.model_wires import anthropic_messages, gemini, openai_responses

REQUEST = SimpleNamespace(
    path="/v1beta/models/m:streamGenerateContent",
    query={},
    body={"model": "m", "include": ["reasoning.encrypted_content"]},
)


@pytest.mark.parametrize(
    ("wire", "event_type"),
    [
        (anthropic_messages, anthropic.RawMessageStreamEvent),
        (gemini, google.GenerateContentResponse),
        (openai_responses, ResponseStreamEvent),
    ],
)
def test_streams(wire, event_type):
    declared = TypeAdapter(event_type)
    for ending in ("finish", "length", "filter"):
        reply = Reply("Looking.", [ToolCall("read", {"address": "a"})], reasoning="Hmm.", ending=ending)
        events = [event for event in wire.events(reply, REQUEST) if not event.startswith("event: ping")]
        assert len([declared.validate_json(event.partition("data: ")[2]) for event in events]) > 3


def test_model_lists():
    [claude] = anthropic_messages.model_page(["a"], REQUEST)["data"]
    assert anthropic.ModelInfo.model_validate(claude).id == "a"
