"""The look of our own apps. Components read only Radix tokens, so in another app they take on its theme."""

import reflex as rx


def site_theme() -> rx.Component:
    return rx.theme(accent_color="indigo", gray_color="slate", radius="medium", panel_background="solid")
