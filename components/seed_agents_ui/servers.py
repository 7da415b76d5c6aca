"""Agents servers and their health."""

from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx


@dataclass
class ServerView:
    url: str
    label: str
    status: Literal["checking", "online", "unreachable"]
    problem: str = ""
    is_embedded: bool = False


def server_health(server: Any) -> rx.Component:
    """The embedded server is part of the app, so only its failure is news."""
    color: Any = rx.match(server.status, ("online", "green"), ("unreachable", "red"), "gray")
    badge = rx.badge(server.status.to(str).title(), color_scheme=color)
    return rx.cond(~server.is_embedded | (server.status == "unreachable"), badge)
