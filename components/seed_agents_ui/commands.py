"""Commands: what the palette lists and the shortcuts run. Each is a control of the page, used as by hand."""

from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx

Group = Literal["This chat", "This page", "Actions", "Go to", "Preferences"]
View = Literal["all", "agents", "chat", "recipient", "shortcuts"]


def command(name: Any, group: Group | None = None, words: str = "") -> dict[str, Any]:
    """The props that make a control a command while it is on the page and enabled.

    With a `group` the palette lists it, and also finds it by `words`. Shortcuts go by `name`.
    """
    given = {"data_command": name, "data_command_group": group, "data_command_words": words or None}
    return {prop: value for prop, value in given.items() if value is not None}


def opens(view: View) -> dict[str, Any]:
    """The props of a control that opens the palette, with no round trip."""
    return {"data_palette": view}


def unseen_command(icon: str, name: Any, group: Group, words: str = "", **props: Any) -> rx.Component:
    """For what has no control on the page, or only one in a closed menu. With an `href` it is a link."""
    if "href" not in props:
        props.setdefault("type", "button")
    element = rx.el.a if "href" in props else rx.el.button
    return element(rx.icon(icon, size=16), hidden=True, **command(name, group, words), **props)


@dataclass(frozen=True)
class MenuCommand:
    """An item of a menu that the palette lists too, as `name`."""

    icon: str
    label: str
    name: str
    on_select: Any
    words: str = ""
    when: Any = True
    color: Any = None

    def item(self) -> rx.Component:
        icon = rx.icon(self.icon, size=16)
        return rx.cond(
            self.when, rx.menu.item(icon, self.label, color_scheme=self.color, on_select=self.on_select)
        )

    def unseen(self, group: Group) -> rx.Component:
        return rx.cond(
            self.when, unseen_command(self.icon, self.name, group, self.words, on_click=self.on_select)
        )
