import reflex as rx

from seed_agents_ui import markdown


def example() -> rx.Component:
    return markdown("A bed of radius $r$ holds $\\pi r^2$ of **soil**.")
