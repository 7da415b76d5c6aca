"""The shop's own pages."""

import reflex as rx

from host.basket import SEEDS, Basket, Seed
from seed_agents_ui import run_card
from seed_agents_ui.dock import dock_toggle


def shop() -> rx.Component:
    columns = "repeat(auto-fill, minmax(min(260px, 100%), 1fr))"
    shelf = rx.grid(*map(_packet, SEEDS), grid_template_columns=columns, gap="16px")
    return _page("Seeds for the season", "Not sure what suits your plot? Ask the assistant.", shelf)


def order() -> rx.Component:
    empty = rx.text("Nothing yet. ", rx.link("Choose some seeds", href="/"), ".")
    card = rx.cond(Basket.count, run_card(Basket.packing, on_cancel=Basket.cancel), empty)
    return _page("Your order", "You can cancel it until it is packed.", card)


def _packet(seed: Seed) -> rx.Component:
    picture = rx.center(
        rx.icon(seed.icon, size=44, stroke_width=1.25),
        height="120px",
        color=f"var(--{seed.color}-11)",
        background=f"var(--{seed.color}-a3)",
    )
    add = rx.button("Add", aria_label=f"Add {seed.name}", on_click=Basket.add(seed.name), variant="soft")
    return rx.card(
        rx.inset(picture, side="top", pb="current"),
        rx.flex(rx.heading(seed.name, as_="h2", size="4"), add, justify="between", align="center"),
        rx.text(seed.note, size="2", color="var(--gray-11)", margin_top="8px"),
        size="2",
    )


def _page(title: str, lead: str, content: rx.Component) -> rx.Component:
    wide_only = ["none", "inline"]
    bar = rx.el.nav(
        rx.icon("sprout", size=20, color="var(--accent-9)", flex="none"),
        rx.text("Allotment", weight="bold", display=wide_only, margin_left="-8px"),
        rx.link("Seeds", href="/", size="2", margin_left="auto"),
        rx.link("Order ", rx.badge(Basket.count), href="/order", size="2", white_space="nowrap"),
        rx.link("Agents", href="/hm/agents", size="2"),
        rx.color_mode.button(aria_label="Dark mode", size="1"),
        rx.button(dock_toggle(rx.icon("sparkles", size=16), "Ask"), as_child=True),
        display="flex",
        align_items="center",
        gap=["12px", "18px"],
        height="56px",
        padding=["0 12px", "0 24px"],
        border_bottom="1px solid var(--gray-a4)",
    )
    body = rx.el.main(
        rx.heading(title, size="8", letter_spacing="-0.02em"),
        rx.text(lead, color="var(--gray-11)", margin="8px 0 28px"),
        content,
        max_width="760px",
        margin="0 auto",
        padding=["28px 12px", "48px 24px"],
    )
    return rx.box(bar, body)
