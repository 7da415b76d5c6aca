from types import SimpleNamespace

import pytest
from pydantic_ai.usage import RequestUsage

from seed_agents.protocol.costs import unknown
from seed_agents.server.models import Endpoint, close_connections, stream_reply
from seed_agents.server.models.bills import bill_for
from tests.support.model_chat import READ, Chat
from tests.support.model_server import RawResponse, Reply


@pytest.fixture(autouse=True)
async def _close_connections():
    yield
    await close_connections()


async def billed(provider, answer):
    chat, bills = Chat(provider, answer), []
    response = await stream_reply(chat.endpoint, chat.model.name, chat.messages, [READ], bills=bills)
    return response, bills[0].span


@pytest.mark.parametrize("provider", ["openai", "google", "deepseek"])
async def test_cached_tokens_cost_less_on_every_api(provider):
    _, fresh = await billed(provider, Reply("Hi", input_tokens=1000))
    _, cached = await billed(provider, Reply("Hi", input_tokens=100, cached_tokens=900))
    assert 0 < cached.cost.nano_usd < fresh.cost.nano_usd
    assert cached.cost.unpriced == 0


async def test_reasoning_is_told_apart_and_a_reply_without_counts_is_unpriced():
    def stream(more):
        chunk = '{"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]' + more + "}"
        return RawResponse(f"data: {chunk}\n\ndata: [DONE]\n\n", content_type="text/event-stream")

    counts = ', "usage": {"completion_tokens": 9, "completion_tokens_details": {"reasoning_tokens": 4}}'
    assert (await billed("openrouter", stream(counts)))[0].usage.output_reasoning_tokens == 4
    assert (await billed("openrouter", stream("")))[1].cost == unknown("no-usage")


def test_a_subscription_is_not_priced_like_a_key():
    stream = SimpleNamespace(usage=RequestUsage(input_tokens=9), provider_details=None, finish_reason="stop")
    bill = bill_for(Endpoint("openai", "", subscription=object()), "gpt-5", 0, "done", stream)
    assert bill.span.cost == unknown("subscription")
