"""Lists of agents, each of which leads to its page."""

from typing import Any

import reflex as rx

from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import StyledDiv
from seed_agents_ui.commands import opens
from seed_agents_ui.shell import page_title


class AgentLists(StyledDiv):
    _stylesheet = "agent_lists.css"


def agents_menu(title: Any, agents: Any, *first: rx.Component, more: Any) -> rx.Component:
    """A page's title, which opens a menu of the `first` items and `agents`. `more` are not among them."""

    def entry(agent: Any) -> rx.Component:
        shown = agent_avatar(agent.name, agent.color), rx.el.bdi(agent.name), rx.el.small(agent.server_label)
        return rx.menu.item(*shown, text_value=agent.name, on_select=rx.redirect(agent.href))

    button = rx.el.button(title, rx.icon("chevron-down", size=14), type="button")
    menu = rx.menu.root(
        rx.menu.trigger(button),
        rx.menu.content(
            *first,
            rx.cond(agents, rx.foreach(agents, entry), rx.menu.item("No agents yet", disabled=True)),
            rx.cond(
                more,
                rx.menu.item(rx.icon("search", size=16, margin="2px"), f"{more} more…", **opens("agents")),
            ),
            variant="soft",
            class_name="sa-agents-menu",
        ),
        modal=False,
    )
    return AgentLists.create(page_title(menu), class_name="sa-agents-title")


def agent_list(agents: Any) -> rx.Component:
    def card(agent: Any) -> rx.Component:
        return rx.link(
            agent_avatar(agent.name, agent.color, 28),
            rx.el.span(rx.el.bdi(agent.name), rx.el.small(agent.model)),
            href=agent.href,
            underline="none",
            key=agent.href,
        )

    return AgentLists.create(rx.foreach(agents, card), class_name="sa-agent-list")
