"""What pages say when their server, or the thing that they are about, is not there."""

from typing import Any

import reflex as rx

from seed_agents.state import routes
from seed_agents_ui.servers import server_notice
from seed_agents_ui.shell import empty_state


def unreachable(problem: Any, *actions: rx.Component, title: str = "Server unreachable") -> rx.Component:
    return empty_state("cloud-off", title, f"{problem} This page keeps trying.", *actions)


def retrying(problem: Any, *, when: Any = True) -> rx.Component:
    """Above a page that still shows what it had."""
    return server_notice(rx.cond((problem != "") & when, f"{problem} Trying again…", ""))


def chats_link() -> rx.Component:
    return rx.link("Go to your chats", href=routes.INDEX, size="2")


def servers_link() -> rx.Component:
    return rx.link("Manage Agent Servers", href=routes.SETTINGS, size="2")
