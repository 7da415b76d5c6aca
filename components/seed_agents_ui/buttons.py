"""Controls that show only an icon. The stylesheet around them imports `icon_button.css`."""

from typing import Any

import reflex as rx


def icon_button(icon: str, label: Any, *, small: bool = False, **props: Any) -> rx.Component:
    look = "sa-icon-button sa-small" if small else "sa-icon-button"
    usual = {"type": "button", "aria_label": label, "title": label, "class_name": look}
    return rx.el.button(rx.icon(icon, size=14 if small else 16), **usual | props)


def icon_link(icon: str, label: Any, *, href: Any, **props: Any) -> rx.Component:
    usual = {"href": href, "aria_label": label, "title": label, "class_name": "sa-icon-button"}
    return rx.el.a(rx.icon(icon, size=16), **usual | props)
