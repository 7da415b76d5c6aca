"""What only a keyboard or a screen reader meets."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import Scripted, Styled, StyledElement, module


class _SkipLink(Styled):
    library = module("skip_link.tsx")
    tag = "SkipLink"
    _stylesheet = "access.css"

    href: rx.Var[str]


class _UnseenTitle(StyledElement):
    tag = "h1"
    _stylesheet = "access.css"
    _base_class = "sa-unseen"


class _Announcement(Scripted):
    library = module("announcer.ts")
    tag = "Announcement"
    alias = "SeedAnnouncement"

    name: rx.Var[str]
    text: rx.Var[str]


def skip_link(main_id: str) -> rx.Component:
    """Goes first on a page. From then on, the focus is also handed on whenever its element is removed."""
    return _SkipLink.create(href=f"#{main_id}")


def unseen_title(title: Any) -> rx.Component:
    """The `h1` of a page that shows none."""
    return _UnseenTitle.create(title)


def announcement(name: Any, text: Any) -> rx.Component:
    """Screen readers say `text` once for each `name`."""
    return _Announcement.create(name=name, text=text)
