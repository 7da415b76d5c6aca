"""The kinds of provider, each with its logo."""

from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledSpan
from seed_agents_ui.providers.views import ProviderKind


class _Logo(StyledSpan):
    lib_dependencies = ["@lobehub/icons-static-svg@1.107.0"]
    _stylesheet = "providers.css"


def provider_logo(kind: Any) -> rx.Component:
    return _Logo.create(class_name="sa-provider-logo", custom_attrs={"data-kind": kind})


def provider_picker(kinds: list[ProviderKind], *, on_choose: Any, **props: Any) -> rx.Component:
    """`on_choose` receives the kind's id."""
    return rx.el.div(
        *(
            rx.el.button(provider_logo(kind.id), kind.label, type="button", on_click=on_choose(kind.id))
            for kind in kinds
        ),
        class_name="sa-provider-grid",
        **props,
    )


def provider_offer(kind: str, title: Any, detail: Any, button: rx.Component, **props: Any) -> rx.Component:
    """A provider that was found running, and needs only a yes."""
    return provider_line(
        kind, title, detail, button, class_name="sa-provider-line sa-provider-offer", **props
    )


def provider_line(kind: Any, title: Any, detail: Any, *buttons: rx.Component, **props: Any) -> rx.Component:
    text = rx.el.div(rx.el.strong(title), rx.el.small(detail))
    return rx.el.div(provider_logo(kind), text, *buttons, **{"class_name": "sa-provider-line", **props})
