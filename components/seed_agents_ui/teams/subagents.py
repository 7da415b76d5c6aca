"""Subagents as rows that open to their results."""

from typing import Any

import reflex as rx

from seed_agents_ui.agents.avatar import agent_avatar
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.parts import fold
from seed_agents_ui.rich_text import markdown
from seed_agents_ui.sessions import relative_time
from seed_agents_ui.teams.parts import Block, tag


def subagent_list(subagents: Any, *, on_cancel: Any) -> rx.Component:
    """`on_cancel` receives a run's id."""

    def row(each: Any) -> rx.Component:
        summary = rx.el.summary(
            agent_avatar(each.name, each.color, 22),
            rx.el.span(
                rx.el.span(
                    rx.el.strong(rx.el.bdi(each.name)), rx.el.bdi(rx.cond(each.title, each.title, each.task))
                ),
                rx.el.small(each.line, dir="auto"),
            ),
            tag(each.state, each.state),
            relative_time(each.at),
            rx.icon("chevron-right", size=14),
        )
        result = rx.cond(each.state == "error", rx.el.p(each.result), markdown(each.result))
        details = rx.el.div(
            rx.el.h4("Task"),
            rx.el.p(each.task, dir="auto"),
            rx.cond(
                each.result, rx.fragment(rx.el.h4(rx.cond(each.state == "error", "Error", "Result")), result)
            ),
            rx.el.small(each.facts),
        )
        chat = rx.link(
            rx.icon("message-square", size=16),
            href=each.href,
            aria_label=f"Open the chat of {each.name}",
            title="Open its chat",
        )
        cancel = icon_button("circle-x", f"Cancel {each.name}", on_click=on_cancel(each.run_id))
        is_live = (each.state == "queued") | (each.state == "running")
        return rx.el.div(
            fold(summary, details),
            rx.el.div(rx.cond(is_live, cancel), rx.cond(each.href, chat), class_name="sa-subagent-controls"),
            role="listitem",
            key=each.run_id,
        )

    return Block.create(rx.foreach(subagents, row), role="list", class_name="sa-item-list sa-subagents")
