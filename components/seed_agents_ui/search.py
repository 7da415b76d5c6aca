"""A search field that keeps its text in the page's address, and what was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import reflex as rx

from seed_agents_ui.account.profiles import AccountName
from seed_agents_ui.browser import Styled, StyledDiv, StyledSpan, module
from seed_agents_ui.parts import each
from seed_agents_ui.sessions import agent_chip, relative_time


@dataclass
class Piece:
    text: str
    marked: bool


@dataclass
class HitView:
    key: str
    href: str
    title: str
    agent_name: str
    agent_color: str
    speaker: str
    speaker_id: str
    """Set if it was another account, whose name is then looked up."""
    is_title: bool
    """The snippet is of the chat's title, and not of a message."""
    at: int
    """Unix milliseconds."""
    snippet: list[Piece]
    is_repeat: bool = False
    """It is left out of a list, in which a message stands for its chat already."""


class _Field(Styled):
    library = module("search_field.tsx")
    tag = "SearchField"
    _stylesheet = "search.css"


class _Box(StyledDiv):
    _stylesheet = "search.css"


class _Snippet(StyledSpan):
    _stylesheet = "search.css"
    _base_class = "sa-snippet"


def search_field() -> rx.Component:
    """Its text is the address's `q`. The arrow keys move between it and the `hit_list`."""
    return _Field.create(rx.icon("search", size=16))


def snippet(pieces: Any) -> rx.Component:
    def piece(one: Any) -> rx.Component:
        return rx.cond(one.marked, rx.el.mark(one.text), rx.el.span(one.text))

    return _Snippet.create(each(pieces, piece), dir="auto")


def search_notes(notes: rx.Var[Sequence[str]]) -> rx.Component:
    def line(note: Any) -> rx.Component:
        return rx.el.p(rx.icon("circle-alert", size=14), rx.el.span(note))

    return _Box.create(rx.foreach(notes, line), role="status", class_name="sa-search-notes")


def hit_list(hits: rx.Var[Sequence[HitView]]) -> rx.Component:
    return _Box.create(rx.el.ul(rx.foreach(hits, _hit), aria_label="Results"), class_name="sa-hits")


def _hit(hit: Any) -> rx.Component:
    head = rx.el.span(
        rx.el.strong(rx.cond(hit.is_title, snippet(hit.snippet), rx.el.bdi(hit.title))),
        agent_chip(hit.agent_name, hit.agent_color),
        relative_time(hit.at),
        class_name="sa-hit-head",
    )
    speaker = rx.cond(
        hit.speaker_id, AccountName.create(account_id=hit.speaker_id, with_id=True), hit.speaker
    )
    said = rx.el.span(rx.el.bdi(speaker, ": "), snippet(hit.snippet), class_name="sa-hit-text")
    link = rx.link(head, rx.cond(~hit.is_title, said), href=hit.href, underline="none")
    return rx.cond(~hit.is_repeat, rx.el.li(link, key=hit.key))
