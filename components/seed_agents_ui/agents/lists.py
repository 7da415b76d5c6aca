"""Lists of agents, each of which leads to its page."""

from typing import Any

import reflex as rx

from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.browser import StyledDiv


class _Styled(StyledDiv):
    _stylesheet = "agent_lists.css"


def agents_menu(title: Any, agents: Any, *first: rx.Component) -> rx.Component:
    """A page's title, which opens a menu of the `first` items and `agents`."""

    def entry(agent: Any) -> rx.Component:
        return rx.menu.item(
            agent_avatar(agent.name, agent.color),
            rx.el.bdi(agent.name),
            rx.el.small(agent.server_label),
            text_value=agent.name,
            on_select=rx.redirect(agent.href),
        )

    button = rx.el.button(title, rx.icon("chevron-down", size=14), type="button")
    menu = rx.menu.root(
        rx.menu.trigger(button),
        rx.menu.content(
            *first,
            rx.cond(agents, rx.foreach(agents, entry), rx.menu.item("No agents yet", disabled=True)),
            variant="soft",
            class_name="sa-agents-menu",
        ),
        modal=False,
    )
    return _Styled.create(rx.el.h1(menu, class_name="sa-page-title"), class_name="sa-agents-title")


def agent_list(agents: Any) -> rx.Component:
    def card(agent: Any) -> rx.Component:
        return rx.link(
            agent_avatar(agent.name, agent.color, 28),
            rx.el.span(rx.el.bdi(agent.name), rx.el.small(agent.model)),
            href=agent.href,
            underline="none",
            key=agent.href,
        )

    return _Styled.create(rx.foreach(agents, card), class_name="sa-agent-list")
