"""The pieces from which an opened tool row and a row's dialog are made. Their text is never trusted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import reflex as rx
from reflex.event import no_args_event_spec

from seed_agents_ui.browser import Scripted, Styled, StyledDiv, module
from seed_agents_ui.rich_text import code_block, markdown


@dataclass(frozen=True)
class Item:
    label: str
    href: str = ""
    """A path opens in place, and a whole URL in a new tab."""
    aside: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Part:
    kind: Literal["markdown", "code", "error", "note", "list", "downloads"]
    title: str = ""
    text: str = ""
    language: str = ""
    listed: Sequence[Item] = ()


class _Parts(StyledDiv):
    _stylesheet = "parts.css"
    _base_class = "sa-parts"


class _Fold(Styled):
    library = module("fold.tsx")
    tag = "Fold"
    alias = "SeedFold"
    _stylesheet = "parts.css"

    pending: rx.Var[bool]
    on_need: rx.EventHandler[no_args_event_spec]


def fold(summary: rx.Component, *content: rx.Component, **props: Any) -> rx.Component:
    """`content` costs nothing until it is opened. While it is open and `pending`, `on_need` fires."""
    return _Fold.create(summary, *content, **props)


def each(items: Any, draw: Callable[[Any], rx.Component]) -> rx.Component:
    """Stands in for `rx.foreach`, which Reflex cannot compile inside a render prop."""
    drawn = items.map(lambda item: rx.Var.create(draw(item)))
    return rx.fragment(rx.Var(f"jsx(Fragment, {{}}, ...{drawn})").to(rx.Component))


class _Link(Scripted):
    library = module("seed_link.tsx")
    tag = "SeedLink"

    href: rx.Var[str]
    title: rx.Var[str]


def link(*children: Any, href: Any, **props: Any) -> rx.Component:
    """A path opens in the app, and anything else in a new tab: `hm://` and `ipfs://` on the Seed site."""
    return _Link.create(*children, href=href, **props)


def download_link(*children: Any, href: Any, **props: Any) -> rx.Component:
    return rx.el.a(*children, href=href, download=True, reload_document=True, **props)


def local_time(milliseconds: Any, *, seconds: bool = False) -> rx.Var[str]:
    """Only the browser knows the reader's time zone."""
    show = "((at, timeStyle) => new Date(at).toLocaleString(undefined, {dateStyle: 'medium', timeStyle}))"
    return rx.vars.FunctionStringVar.create(show).call(milliseconds, "medium" if seconds else "short").to(str)


def _item(item: Any) -> rx.Component:
    label = rx.cond(item.href, link(item.label, href=item.href, title=item.href), rx.el.span(item.label))
    return rx.el.li(rx.el.div(label, rx.el.small(item.aside)), rx.cond(item.detail, rx.el.p(item.detail)))


def _download(item: Any) -> rx.Component:
    return download_link(rx.icon("download", size=14), item.label, href=item.href)


def _part(part: Any) -> rx.Component:
    title = rx.cond(part.title, rx.el.h4(part.title))
    return rx.el.section(
        rx.match(
            part.kind,
            ("markdown", rx.fragment(title, markdown(part.text))),
            ("code", code_block(part.text, part.language, label=part.title)),
            ("list", rx.fragment(title, rx.el.ul(each(part.listed, _item)))),
            ("downloads", rx.fragment(rx.el.p(part.text), each(part.listed, _download))),
            rx.fragment(title, rx.el.p(part.text)),
        ),
        data_part=part.kind,
    )


def parts(shown: rx.Var[Sequence[Part]] | Sequence[Part], *after: rx.Component, **props: Any) -> rx.Component:
    return _Parts.create(each(rx.Var.create(shown).to(list[Part]), _part), *after, **props)
