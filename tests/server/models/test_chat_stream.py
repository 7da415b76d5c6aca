"""The ways in which servers that are compatible with OpenAI differ from it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.models import ModelFailure, usage_of
from seed_agents.server.models.vendors.chat_calls import CallAssembler
from seed_agents.server.models.vendors.chat_stream import DataLines
from seed_agents.server.models.vendors.think_tags import ThinkTags
from tests.support.model_chat import Chat
from tests.support.model_server import RawResponse, Reply, ToolCall
from tests.support.model_wires import signature_of

THOUGHT = "I should read it first."
STOP = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


def stream(*chunks, end="\n\n"):
    lines = (f"data: {json.dumps(each)}" if isinstance(each, dict) else each for each in chunks)
    return RawResponse("\n\n".join(lines) + end, content_type="text/event-stream")


def delta(**fields):
    return {"choices": [{"delta": fields}]}


@pytest.mark.parametrize("indexes", ["counted", "missing", "zero"])
@pytest.mark.parametrize("ids", [("one", "two"), ("", "")])
async def test_calls_stay_apart_however_they_are_numbered(indexes, ids):
    calls = [ToolCall("read", {"address": "a"}, ids[0], "sealed"), ToolCall("read", {"address": "b"}, ids[1])]
    chat = Chat("custom", Reply(calls=calls, indexes=indexes, chunk=3))
    response = await chat.reply()
    assert response.finish_reason == "tool_call"
    await chat.reply()
    first, second = chat.sent["messages"][2]["tool_calls"]
    assert [json.loads(call["function"]["arguments"])["address"] for call in (first, second)] == ["a", "b"]
    assert first["extra_content"] == {"google": {"thought_signature": "sealed"}}
    assert "extra_content" not in second
    assert first["id"] and first["id"] != second["id"]


async def test_an_id_that_is_used_again_is_replaced():
    chat = Chat("custom", default=Reply(calls=[ToolCall("read", id="call_0")] * 2))
    ids = [call.tool_call_id for _ in range(3) for call in (await chat.reply()).tool_calls]
    assert (ids[0], len(set(ids))) == ("call_0", 6)


async def test_malformed_arguments_reach_the_caller_and_do_not_break_the_next_request():
    chat = Chat("custom", Reply(calls=[ToolCall("read", '{"address": '), ToolCall("read", "")]))
    assert [call.args for call in (await chat.reply()).tool_calls] == ['{"address": ', "{}"]
    await chat.reply()
    for call in chat.sent["messages"][2]["tool_calls"]:
        assert isinstance(json.loads(call["function"]["arguments"]), dict)


@settings(derandomize=True, deadline=None)
@given(
    calls=st.lists(st.tuples(st.sampled_from(["read", "write"]), st.text('a{}" ', max_size=6)), max_size=4),
    size=st.integers(1, 20),
    indexes=st.sampled_from(["counted", "zero", "missing"]),
    with_ids=st.booleans(),
    repeats_head=st.booleans(),
)
def test_fragments_rebuild_the_calls_they_came_from(calls, size, indexes, with_ids, repeats_head):
    expected = [(name, json.dumps({"value": value})) for name, value in calls]
    assembler = CallAssembler()
    for position, (name, arguments) in enumerate(expected):
        index = {"counted": position, "zero": 0, "missing": None}[indexes]
        for start in range(0, len(arguments), size):
            head = repeats_head or start == 0
            function = {"name": name if head else None, "arguments": arguments[start : start + size]}
            assembler.add({"index": index, "id": f"c{position}" * (with_ids and head), "function": function})
    assert [(call.name, call.arguments) for call in assembler.calls] == expected


@pytest.mark.parametrize("marker", ["index", "id"])
def test_interleaved_calls_are_told_apart(marker):
    assembler = CallAssembler()
    for mark, name, text in [(1, "read", '{"a"'), (2, "write", '{"b"'), (1, None, ":1}"), (2, None, ":2}")]:
        assembler.add({marker: mark, "function": {"name": name, "arguments": text}})
    assert [call.arguments for call in assembler.calls] == ['{"a":1}', '{"b":2}']


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), max_size=5), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 30))
def test_lines_survive_being_cut_anywhere(texts, newline, size):
    documents = [json.dumps(text, ensure_ascii=False).encode() for text in texts]
    body = b"".join(b": alive" + newline + b"data: " + each + newline * 2 for each in documents)
    lines = DataLines()
    assert [
        each for at in range(0, len(body), size) for each in lines.feed(body[at : at + size])
    ] == documents


@pytest.mark.parametrize("provider", ["custom", "ollama", "openrouter"])
@pytest.mark.parametrize("form", ["reasoning_content", "reasoning", "reasoning_details", "tags"])
@pytest.mark.parametrize("chunk", [1, 5, 100])
async def test_reasoning_is_kept_apart_and_goes_back_as_it_came(provider, form, chunk):
    reply = Reply("Reading.", [ToolCall("read")], reasoning=THOUGHT, reasoning_form=form, chunk=chunk)
    chat = Chat(provider, reply, names=["any-model"])
    response = await chat.reply()
    assert "".join(chat.reasoning) == response.thinking == THOUGHT
    assert "".join(chat.text) == response.text == "Reading."

    await chat.reply()
    returned = chat.sent["messages"][2]
    if form == "tags":
        assert returned["content"].split() == ["<think>", *THOUGHT.split(), "</think>", "Reading."]
        return
    assert returned["content"] == "Reading."
    assert returned.keys() == {"role", "content", "tool_calls", form}
    detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    signed = [detail | {"text": THOUGHT, "signature": signature_of(THOUGHT)}]
    assert returned[form] == (signed if form == "reasoning_details" else THOUGHT)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    thought=st.none() | st.lists(st.sampled_from(["a", " ", "\n", "<", "</think", "<think>"])).map("".join),
    answer=st.lists(st.sampled_from(["a", " ", "\n", "</think>", "<think>"])).map("".join),
    size=st.integers(1, 12),
)
def test_tags_are_found_wherever_the_chunks_are_cut(thought, answer, size):
    whole = ("" if thought is None else f"\n<think>{thought}</think>\n\n") + f"  b{answer}"
    tags = ThinkTags("<think>", "</think>")
    pieces = [*(tags.feed(whole[at : at + size]) for at in range(0, len(whole), size)), tags.flush()]
    assert ["".join(each) for each in zip(*pieces, strict=True)] == [thought or "", f"  b{answer}"]


async def test_details_that_come_alone_are_shown_and_all_go_back():
    summary = {"type": "reasoning.summary", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "index": 0, "id": name, "data": "x"} for name in "ab"]
    pieces = [summary | {"summary": "Let me "}, summary | {"summary": "see."}, *sealed]
    chat = Chat(
        "openrouter", stream(*(delta(reasoning_details=[p]) for p in pieces), delta(content="Hi"), STOP)
    )
    assert (await chat.reply()).thinking == "".join(chat.reasoning) == "Let me see."
    await chat.reply()
    assert chat.sent["messages"][2]["reasoning_details"] == [summary | {"summary": "Let me see."}, *sealed]


async def test_content_may_come_as_blocks():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    chat = Chat("custom", stream(delta(content=[thinking, {"type": "text", "text": "Hi"}]), STOP))
    response = await chat.reply()
    assert (response.thinking, response.text) == ("Hm.", "Hi")


@pytest.mark.parametrize("text", ["<th", "<table>", "    indented code", "Use <think>this</think> tag."])
async def test_an_answer_that_only_resembles_reasoning_is_untouched(text):
    chat = Chat("custom", Reply(text, chunk=1))
    assert (await chat.reply()).text == "".join(chat.text) == text


async def test_a_bare_stream_with_its_own_word_for_stop_is_whole():
    usage = {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 17}
    last = {"choices": [{"finish_reason": "eos"}], "usage": usage}
    first = delta(content="Hi") | {"usage": usage}
    response = await Chat("xai", stream(": processing", {"choices": []}, first, last, end="")).reply()
    assert (response.text, usage_of(response).output, usage_of(response).total) == ("Hi", 12, 17)


@pytest.mark.parametrize(
    ("last", "message", "retryable"),
    [
        ("data: [DONE]", "ended before it was complete", True),
        ('data: {"choices": [{"del', "ended before it was complete", True),
        ({"choices": [{"finish_reason": "insufficient_system_resource"}]}, "ended before", True),
        ({"error": {"code": 429, "message": "Slow down"}}, "limiting requests.*Slow down", True),
        ({"error": {"code": 400, "message": "It exceeds the context size"}}, "too long", False),
        ({"error": "Out of memory"}, "problem of its own.*Out of memory", True),
        ("data: nonsense\n", "not as a model API does", False),
        ({"choices": [{"delta": {"content": 5}}]}, "not as a model API does", False),
    ],
)
async def test_a_stream_that_goes_wrong_is_a_failure(last, message, retryable):
    with pytest.raises(ModelFailure, match=message) as caught:
        await Chat("custom", stream(delta(content="Hi"), last, end="")).reply()
    assert caught.value.retryable is retryable
