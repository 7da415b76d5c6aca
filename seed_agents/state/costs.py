"""Costs as people read them. One that is unknown never reads as zero."""

from seed_agents.protocol.costs import NANO, Cost, price
from seed_agents.protocol.events import SessionEvent

_REASONS = {
    "no-price": "this model has no listed price",
    "own-endpoint": "a custom or Ollama endpoint has no listed prices",
    "subscription": "a subscription is not billed by the request",
    "no-usage": "the provider gave no usable token counts",
    "unfinished": "the reply ended before its tokens were counted",
}


def money(cost: Cost, at_least: str = "at least") -> str:
    """In cents, or to two figures if that is finer."""
    if cost.unpriced and not cost.nano_usd:
        return "unknown"
    dollars = cost.nano_usd / NANO
    first_place = -int(f"{dollars:.1e}".partition("e")[2])
    amount = f"${dollars:,.{max(2, first_place + 1)}f}"
    return f"{at_least} {amount}" if cost.unpriced else amount


def labelled(cost: Cost) -> str:
    """For where no heading says that it is a cost."""
    return money(cost).replace("unknown", "cost unknown")


def of_reply(event: SessionEvent) -> str:
    """Empty for an event that is no model's reply. Pricing another server's first loads the price list."""
    meta = event.event.meta
    if meta and meta.cost:
        cost = meta.cost
    elif meta and (used := meta.usage):
        from genai_prices import Usage

        cached = {"cache_read_tokens": used.cache_read, "cache_write_tokens": used.cache_write}
        try:
            counts = Usage(
                input_tokens=used.input + sum(cached.values()), output_tokens=used.output, **cached
            )
        except ValueError:
            counts = Usage()
        began = event.created_at - round(meta.duration_ms or 0)
        cost = price(meta.provider or "", meta.model or "", counts, began)
    else:
        is_reply = event.actor == "agent" and event.event.type == "message" and not event.command
        return "unknown" if is_reply else ""
    reason = _REASONS.get(cost.reason or "")
    return f"{money(cost)}: {reason}" if reason else money(cost)
