"""What a tool's view is given, what it returns, and the parts that several views show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seed_agents.state.transcript.fields import MAX_ITEMS, Fields, as_text, one_line
from seed_agents.state.transcript.links import Links
from seed_agents.state.wording import counted
from seed_agents_ui.parts import Item, Part

MAX_PART_TEXT = 20_000
"""Laying out megabytes would freeze the page."""


@dataclass(frozen=True)
class Call:
    """A use of a tool, whether it was reached through `call` or directly."""

    input: Fields
    output: Fields
    """Empty until there is a result, and after an error."""
    links: Links


@dataclass(frozen=True)
class View:
    subject: str = ""
    parts: Sequence[Part | None] = ()
    """None stands for a part with nothing in it."""
    outcome: str = ""
    href: str = ""
    label: str = ""
    """In place of the registry's."""
    status: str = ""
    """In place of `done`, when the output says that the work itself went wrong."""


def prose(title: str, text: str) -> Part | None:
    return Part("markdown", title, text[:MAX_PART_TEXT]) if text.strip() else None


def code(title: str, text: str, language: str = "") -> Part | None:
    return Part("code", title, text[:MAX_PART_TEXT].rstrip("\n"), language) if text else None


def data(title: str, value: Any) -> Part | None:
    if value is None or value == {}:
        return None
    return code(title, as_text(value, MAX_PART_TEXT), "" if isinstance(value, str) else "json")


def note(text: str) -> Part | None:
    return Part("note", text=text[:MAX_PART_TEXT]) if text else None


def error(text: str) -> Part | None:
    return Part("error", text=text[:MAX_PART_TEXT]) if text else None


def item(label: str, href: str = "", aside: str = "", detail: str = "") -> Item:
    return Item(one_line(label), href, one_line(aside), one_line(detail, 400))


def listing(title: str, items: Sequence[Item]) -> Part | None:
    ending = [Item(f"Only the first {MAX_ITEMS} are listed.")] if len(items) >= MAX_ITEMS else []
    return Part("list", title, listed=[*items[:MAX_ITEMS], *ending]) if items else None


def tally(items: Sequence[Item], noun: str) -> str:
    return counted(len(items), noun) if len(items) < MAX_ITEMS else f"{MAX_ITEMS}+ {noun}s"


def changed_files(call: Call) -> Part | None:
    def changed(file: Fields) -> Item:
        path, change = file.text("path"), file.text("change")
        return item(path, "" if change == "removed" else call.links.memory(path), change)

    return listing("Changed files", [changed(file) for file in call.output.each("changedFiles")])
