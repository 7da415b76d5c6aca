"""The look of our own apps. Components read only Radix tokens, so in another app they take on its theme."""

from urllib.parse import quote

import reflex as rx

from seed_agents_ui.browser import StyledDiv

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<rect width="32" height="32" rx="8" fill="#3e63dd"/>'
    '<path fill="#fff" d="M15 25v-6c-5 0-8-3-8-8 5 0 8 2 9 5 1-5 4-8 9-8 0 6-3 9-8 10v7z"/></svg>'
)


class _Typeface(StyledDiv):
    lib_dependencies = ["@fontsource-variable/inter@6.0.1"]
    _stylesheet = "site.css"


def site_theme() -> rx.Component:
    return rx.theme(accent_color="indigo", gray_color="slate", radius="medium", panel_background="solid")


def site_head() -> list[rx.Component]:
    return [rx.el.link(rel="icon", href=f"data:image/svg+xml,{quote(_ICON)}")]


def with_typeface(page: rx.Component) -> rx.Component:
    return _Typeface.create(page)
