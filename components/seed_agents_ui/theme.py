"""The look of our own apps. Components read only Radix tokens, so in another app they take on its theme."""

from urllib.parse import quote

import reflex as rx
from reflex_components_radix.themes.base import Theme

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<rect width="32" height="32" rx="8" fill="#3e63dd"/>'
    '<path fill="#fff" d="M15 25v-6c-5 0-8-3-8-8 5 0 8 2 9 5 1-5 4-8 9-8 0 6-3 9-8 10v7z"/></svg>'
)


class _ThemeWithInter(Theme):
    lib_dependencies = ["@fontsource-variable/inter@6.0.1"]

    def add_imports(self) -> dict[str, str]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return {**super().add_imports(), "": "@fontsource-variable/inter/wght.css"}  # pyright: ignore[reportReturnType]


def site_theme() -> rx.Component:
    return _ThemeWithInter.create(
        accent_color="indigo",
        gray_color="slate",
        radius="medium",
        panel_background="solid",
        style={
            "--default-font-family": "'Inter Variable', system-ui, sans-serif",
            "--cursor-button": "pointer",
        },
    )


def site_icon() -> rx.Component:
    return rx.el.link(rel="icon", href=f"data:image/svg+xml,{quote(_ICON)}")
