"""What one request used and cost, however it ended."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seed_agents.protocol.costs import Cost, price, unknown
from seed_agents.protocol.events import Usage
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.spans import Span
from seed_agents.server.models.endpoint import Endpoint

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.models import StreamedResponse


class Bill(NamedTuple):
    provider: str
    span: Span
    """It has no cost if the provider refused the request, or was never reached."""


def usage_of(response: ModelResponse | StreamedResponse) -> Usage:
    """On the wire, `input` leaves out the tokens that went to or came from the cache."""
    used = response.usage
    return Usage(
        input=max(0, used.input_tokens - used.cache_read_tokens - used.cache_write_tokens),
        output=used.output_tokens,
        cache_read=used.cache_read_tokens,
        cache_write=used.cache_write_tokens,
        total=used.input_tokens + used.output_tokens,
    )


def bill_for(
    endpoint: Endpoint, model: str, began: int, status: str, stream: StreamedResponse | None
) -> Bill:
    span = Span(kind="model", name=model, status=status, started_at=began, finished_at=now_ms())
    if stream is not None:
        span.usage, span.cost = usage_of(stream), _cost(endpoint, model, began, stream)
    elif status == "canceled":
        # The provider may have been reading the prompt.
        span.cost = unknown("unfinished")
    return Bill(endpoint.type, span)


def _cost(endpoint: Endpoint, model: str, began: int, stream: StreamedResponse) -> Cost:
    if endpoint.subscription:
        return unknown("subscription")
    cost = price(endpoint.type, model, stream.usage, began, stream.provider_details)
    # Some vendors count the prompt at the start, and all count the answer at the end.
    if stream.finish_reason in (None, "error") and cost.reason in (None, "no-usage"):
        return unknown("unfinished", cost.nano_usd)
    return cost
