"""An agent as lists show it."""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

import reflex as rx

_COLORS = ("indigo", "jade", "orange", "violet", "cyan", "pink", "amber", "blue", "crimson", "grass")


@dataclass
class AgentView:
    id: str = ""
    server_url: str = ""
    name: str = ""
    model: str = ""
    color: str = "gray"
    href: str = ""
    can_chat: bool = True
    server_label: str = ""
    """Empty where there is only one server."""
    has_namesake: bool = False
    """Another server has an agent of this name."""
    is_built_in: bool = False
    """The server made it, for built-in roles to work in."""


def agent_color(agent_id: str) -> str:
    """A Radix colour that stays the same for an agent, even when it is renamed."""
    return _COLORS[crc32(agent_id.encode()) % len(_COLORS)]


def agent_avatar(name: Any, color: Any, size: int = 20) -> rx.Component:
    # Spreading goes by code point, where indexing would cut an emoji in half.
    initial = rx.vars.FunctionStringVar.create("((name) => [...name][0]?.toUpperCase())").call(name)
    return rx.el.span(
        initial,
        aria_hidden="true",
        custom_attrs={"data-accent-color": color},
        display="inline-grid",
        place_items="center",
        flex="none",
        width=f"{size}px",
        height=f"{size}px",
        border_radius="30%",
        background="var(--accent-a4)",
        color="var(--accent-11)",
        font_size=f"{size * 0.55:g}px",
        font_weight="600",
        line_height="1",
    )
