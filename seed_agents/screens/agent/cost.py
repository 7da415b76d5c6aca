"""The Cost tab."""

import reflex as rx

from seed_agents.state.agent.cost import CostState
from seed_agents_ui.costs import cost_report
from seed_agents_ui.shell import empty_state, page_body, section


def cost_tab() -> rx.Component:
    report = section(
        "Cost",
        "Estimated from list prices, in US dollars. Days start at midnight UTC. Deleted chats still count.",
        cost_report(CostState.periods, chosen=CostState.chosen, on_choose=CostState.choose),
    )
    absent = empty_state("receipt", "No costs to show", CostState.unavailable)
    return page_body(rx.cond(CostState.unavailable, absent, report))
