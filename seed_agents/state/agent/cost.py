"""The Cost tab."""

import asyncio
from collections import defaultdict

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.actions import GetAgentCost
from seed_agents.protocol.costs import MOST_DAYS, Cost, DailyCost
from seed_agents.protocol.health import COSTS
from seed_agents.protocol.providers import PROVIDER_TYPES
from seed_agents.state.agent.feed import AgentFeed
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.carrying import carries
from seed_agents.state.costs import money
from seed_agents.state.handlers import publish
from seed_agents.state.wording import counted, short_number
from seed_agents_ui.costs import ModelCost, Period

_PERIODS = {"Today": 1, "Last 7 days": 7, "Last 30 days": 30, "Last 12 months": MOST_DAYS}
_SECONDS_BETWEEN_READS = 1.0


@carries("chosen")
class CostState(rx.State):
    periods: rx.Field[list[Period]] = rx.field(default_factory=list)
    chosen: rx.Field[str] = rx.field("Last 30 days")
    unavailable: rx.Field[str] = rx.field("")

    @rx.event(background=True)
    async def watch(self) -> None:
        pause = 0.0

        async def show(feed: AgentFeed) -> None:
            nonlocal pause
            await asyncio.sleep(pause)
            pause = _SECONDS_BETWEEN_READS
            await publish(self, **await _read(feed))

        await follow_tab(self, "cost", show, always=True)

    @rx.event
    def choose(self, label: str) -> None:
        if label in _PERIODS:
            self.chosen = label


async def _read(feed: AgentFeed) -> dict[str, object]:
    if COSTS not in feed.health.extensions:
        return {
            "periods": [],
            "unavailable": "This server does not add up costs. A reply's details may show its own.",
        }
    try:
        reply = await feed.client.send(GetAgentCost(agent_id=feed.agent_id, days=MOST_DAYS))
    except Refusal as refusal:
        if refusal.status != 403:
            raise
        return {"periods": [], "unavailable": refusal.message}
    periods = [
        period_of(label, [each for each in reply.days if each.day > reply.today - length])
        for label, length in _PERIODS.items()
    ]
    return {"periods": periods, "unavailable": ""}


def period_of(label: str, days: list[DailyCost]) -> Period:
    by_model = defaultdict[tuple[str, str], list[DailyCost]](list)
    for day in days:
        by_model[day.provider, day.model].append(day)
    dearest_first = sorted(by_model.values(), key=lambda each: -_total(each).nano_usd)
    total, note = _total(days), "" if days else "No model was asked in this period."
    if total.unpriced:
        note = (
            f"The full cost of {counted(total.unpriced, 'request')} is unknown. That happens with a model "
            "that has no listed price, a custom or Ollama endpoint, a subscription, or a reply cut off."
        )
    requests = counted(sum(day.requests for day in days), "request")
    return Period(label, money(total), requests, list(map(_model_cost, dearest_first)), note)


def _model_cost(days: list[DailyCost]) -> ModelCost:
    kind = PROVIDER_TYPES.get(days[0].provider)
    return ModelCost(
        model=days[0].model,
        provider=kind.label if kind else days[0].provider,
        requests=f"{sum(day.requests for day in days):,}",
        tokens=short_number(sum(day.tokens for day in days)),
        cost=money(_total(days)),
    )


def _total(days: list[DailyCost]) -> Cost:
    return sum((day.cost for day in days), Cost())
