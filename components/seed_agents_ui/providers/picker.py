"""The kinds of provider, each with its logo."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui.browser import StyledSpan
from seed_agents_ui.providers.views import ProviderKind
from seed_agents_ui.shell import item, item_list


class _Logo(StyledSpan):
    lib_dependencies = ["@lobehub/icons-static-svg@1.107.0"]
    _stylesheet = "providers.css"


def provider_logo(kind: Any) -> rx.Component:
    return _Logo.create(class_name="sa-provider-logo", custom_attrs={"data-kind": kind})


def provider_picker(kinds: Sequence[ProviderKind], *, on_choose: Any, **props: Any) -> rx.Component:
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
    row = item(provider_logo(kind), title, detail, button)
    return item_list(row, border_color="var(--accent-a6)", background="var(--accent-a2)", **props)
