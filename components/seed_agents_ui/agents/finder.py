"""A dialog that finds one agent among any number."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.agents.lists import AgentLists, agent_entry

_CLICK_FIRST = rx.Var(
    "((e) => { if (e.key === 'Enter' && !e.nativeEvent.isComposing) { e.preventDefault();"
    " e.currentTarget.parentElement.querySelector('button')?.click(); } })"
)


def agent_finder(
    found: Any, *, hidden: Any, is_open: Any, on_search: Any, on_pick: Any, on_close: Any
) -> rx.Component:
    """`on_pick` gets an agent's `href`. `hidden` is how many more match."""

    def row(agent: Any) -> rx.Component:
        return rx.el.button(*agent_entry(agent), type="button", on_click=on_pick(agent.href), key=agent.href)

    box = forms.text_input(
        "query",
        type="search",
        aria_label="Name",
        auto_complete="off",
        on_change=on_search,
        custom_attrs={"onKeyDown": _CLICK_FIRST},
    )
    rest = rx.cond(
        hidden, f"{hidden} more. Type to narrow them down.", rx.cond(found, "", "No agent matches.")
    )
    body = AgentLists.create(
        box, rx.el.div(rx.foreach(found, row)), rx.el.p(rest, role="status"), class_name="sa-agent-finder"
    )
    return forms.dialog(
        "Find an agent",
        "Type any part of its name.",
        body,
        is_open=is_open,
        on_close=on_close,
        max_width="440px",
    )
