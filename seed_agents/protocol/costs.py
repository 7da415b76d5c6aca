"""What model requests cost, at the list prices that `genai-prices` was released with."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from seed_agents.protocol.model import WireModel
from seed_agents.protocol.providers import PROVIDER_TYPES

NANO = 10**9
MOST_DAYS = 365

Reason = Literal["no-price", "own-endpoint", "subscription", "no-usage", "unfinished"] | str


class Cost(WireModel):
    nano_usd: int = 0
    """What is known, in billionths of a dollar."""
    unpriced: int = 0
    """How many requests cost an unknown amount on top of that."""
    reason: Reason | None = None
    """On one request: why it is unpriced."""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(nano_usd=self.nano_usd + other.nano_usd, unpriced=self.unpriced + other.unpriced)


class DailyCost(WireModel):
    """One agent's requests to one model."""

    day: int
    """Days since 1970, in UTC."""
    provider: str
    model: str
    requests: int
    tokens: int
    cost: Cost


def unknown(reason: Reason, at_least: int = 0) -> Cost:
    return Cost(nano_usd=at_least, unpriced=1, reason=reason)


def price(
    provider_type: str, model: str, counts: Any, at: int, context: Mapping[str, Any] | None = None
) -> Cost:
    """The cost of one request, made at the Unix millisecond `at`. A sum of requests would hit the wrong tier.

    `counts` has the library's names. Its `input_tokens` include those read from and written to the cache, and
    its `output_tokens` include reasoning. `context` is what the reply said of its service tier.
    """
    kind = PROVIDER_TYPES.get(provider_type)
    if kind and kind.self_hosted:
        return unknown("own-endpoint")
    if not (counts.input_tokens or counts.output_tokens):
        return unknown("no-usage")
    if kind is None:
        return unknown("no-price")
    # pydantic-ai has loaded it in a server. The site needs it only for the replies of other servers.
    from genai_prices import calc_price

    try:
        found = calc_price(
            counts,
            model.removeprefix("models/"),
            provider_id=kind.id,
            genai_request_timestamp=datetime.fromtimestamp(at / 1000, UTC),
            price_context=context,
        )
    except LookupError:
        return unknown("no-price")
    except (ValueError, OverflowError):
        return unknown("no-usage")
    # An entry without rates comes to zero, although some of those models are paid for in another way.
    if not (found.total_price or model.endswith(":free")):
        return unknown("no-price")
    return Cost(nano_usd=round(found.total_price * NANO))
