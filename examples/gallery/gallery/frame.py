"""What surrounds the components: navigation, the theme's switches, and a captioned box for each state."""

from collections.abc import Callable
from importlib import import_module
from inspect import getsource
from typing import Any, NamedTuple

import reflex as rx

from seed_agents_ui import markdown

_ACCENTS = ("indigo", "jade", "orange", "crimson", "violet")
_RADII = ("none", "medium", "large")
# For the whole page, because dialogs open outside the frame.
_FONT = ":root .radix-themes { --default-font-family: Inter Variable, system-ui, sans-serif }"
_HAIRLINE = "1px solid var(--gray-a4)"


class Page(NamedTuple):
    component: str
    title: str
    icon: str
    summary: str
    show: Callable[[], list[rx.Component]]

    def route(self, prefix: str) -> str:
        return f"{prefix}/{self.component.replace('_', '-')}".rstrip("/") or "/"


class _WithInter(rx.el.Div):
    lib_dependencies = ["@fontsource-variable/inter@6.0.1"]

    def add_imports(self) -> dict[str, str]:
        return {"": "@fontsource-variable/inter/wght.css"}


class Look(rx.State):
    accent: str = "indigo"
    radius: str = "medium"

    @rx.event
    def choose_accent(self, accent: str) -> None:
        self.accent = accent

    @rx.event
    def choose_radius(self, radius: str | list[str]) -> None:
        self.radius = str(radius)


def specimen(title: str, note: str, *content: Any, **props: Any) -> rx.Component:
    box = {"padding": ["12px", "24px"], "border": _HAIRLINE, "border_radius": "var(--radius-5)"}
    return rx.el.section(
        rx.heading(title, as_="h2", size="3", weight="bold"),
        rx.text(note, size="2", color="var(--gray-11)", margin="2px 0 12px"),
        rx.flex(*content, direction="column", data_specimen=True, **{"gap": "8px", **box, **props}),
        aria_label=title,
    )


def framed(page: Page, pages: list[Page], prefix: str) -> rx.Component:
    body = rx.el.main(
        rx.el.header(
            rx.heading(page.title, size="7", letter_spacing="-0.02em"),
            rx.text(page.summary, size="3", color="var(--gray-11)", margin_top="6px"),
        ),
        *page.show(),
        *([_example(page.component)] if page.component else []),
        display="grid",
        grid_template_columns="minmax(0, 1fr)",
        gap="36px",
        width="100%",
        max_width="960px",
        margin="0 auto",
        padding=["24px 12px 64px", "40px 32px 96px"],
        align_content="start",
    )
    links = [_link(each, prefix, current=each is page) for each in pages]
    nav = rx.el.nav(
        *links,
        aria_label="Components",
        display="flex",
        flex="none",
        flex_direction=["row", "row", "column"],
        align_self=["stretch", "stretch", "start"],
        position=["static", "static", "sticky"],
        top="52px",
        gap="2px",
        width=["auto", "auto", "220px"],
        padding=["8px 12px", "8px 12px", "20px 12px"],
        flex_wrap="wrap",
    )
    return rx.theme(
        _WithInter.create(
            rx.el.style(_FONT),
            _bar(),
            rx.flex(nav, body, flex_direction=["column", "column", "row"]),
        ),
        accent_color=Look.accent,
        radius=Look.radius,
        has_background=True,
    )


def _example(component: str) -> rx.Component:
    snippet = import_module(f"gallery.snippets.{component}")
    shown = specimen("In your app", "All of its code is below.", snippet.example(), display="block")
    return rx.box(shown, markdown(f"```python\n{getsource(snippet)}```", margin_top="12px"))


def _link(page: Page, prefix: str, *, current: bool) -> rx.Component:
    return rx.link(
        rx.icon(page.icon, size=16),
        page.title,
        href=page.route(prefix),
        aria_current="page" if current else "false",
        underline="none",
        size="2",
        display="flex",
        flex="none",
        align_items="center",
        gap="10px",
        padding="6px 10px",
        border_radius="var(--radius-3)",
        color="var(--accent-11)" if current else "var(--gray-11)",
        background="var(--accent-a3)" if current else "none",
        _hover={"background": "var(--accent-a3)"},
    )


def _swatch(accent: str) -> rx.Component:
    chosen = Look.accent == accent
    return rx.el.button(
        type="button",
        aria_label=f"Accent {accent}",
        aria_pressed=chosen,
        on_click=Look.choose_accent(accent),
        width="18px",
        height="18px",
        border_radius="50%",
        cursor="pointer",
        background=f"var(--{accent}-9)",
        box_shadow=rx.cond(chosen, f"0 0 0 2px var(--color-background), 0 0 0 4px var(--{accent}-9)", "none"),
    )


def _bar() -> rx.Component:
    radius = rx.segmented_control.root(
        *(rx.segmented_control.item(name.title(), value=name) for name in _RADII),
        value=Look.radius,
        on_change=Look.choose_radius,
        size="1",
        aria_label="Radius",
        display=["none", "none", "inline-grid"],
        margin_right="12px",
    )
    dark = rx.icon_button(
        rx.color_mode_cond(rx.icon("moon", size=16), rx.icon("sun", size=16)),
        aria_label="Dark mode",
        on_click=rx.toggle_color_mode,
        variant="soft",
        color_scheme="gray",
        margin_left="6px",
    )
    return rx.el.header(
        rx.icon("sprout", size=20, color="var(--accent-9)", flex="none"),
        rx.text("Seed Agents UI", size="2", weight="bold", white_space="nowrap", flex="1"),
        radius,
        *map(_swatch, _ACCENTS),
        dark,
        position="sticky",
        top="0",
        z_index="2",
        display="flex",
        align_items="center",
        gap=["8px", "10px"],
        height="52px",
        padding=["0 12px", "0 20px"],
        border_bottom=_HAIRLINE,
        background="var(--color-background)",
    )
