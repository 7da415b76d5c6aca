"""The accounts that one agent may publish as."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.identities.views import Identities, IdentityView, identity_row


def author_as(
    granted: rx.Var[Sequence[IdentityView]],
    *,
    others: rx.Var[Sequence[IdentityView]],
    is_owner: Any,
    problem: Any = "",
    on_grant: Any,
    on_revoke: Any,
    on_new: Any,
    **props: Any,
) -> rx.Component:
    """`others` are those that can be granted. `on_grant` and `on_revoke` receive an identity's name."""

    def row(identity: Any) -> rx.Component:
        revoke = icon_button("x", f"Revoke {identity.label}", on_click=on_revoke(identity.name))
        return identity_row(identity, rx.cond(is_owner, revoke))

    def choice(identity: Any) -> rx.Component:
        label = rx.el.bdi(identity.label, overflow="hidden", text_overflow="ellipsis", white_space="nowrap")
        ending = rx.text(f"…{identity.account_id[-6:]}", size="1", color_scheme="gray")
        return rx.menu.item(label, rx.spacer(), ending, on_select=on_grant(identity.name))

    grant = rx.menu.root(
        rx.menu.trigger(forms.quiet_button("Grant", rx.icon("chevron-down", size=14), size="1")),
        rx.menu.content(
            rx.foreach(others, choice), align="end", variant="soft", max_width="min(340px, 90vw)"
        ),
        modal=False,
    )
    new = forms.quiet_button(rx.icon("plus", size=14), "New Account", size="1", **forms.opens(on_new))
    advice = rx.cond(is_owner, "Give it one here.", "Only its owner can give it one.")
    return Identities.create(
        rx.el.header(rx.el.h3("Author as"), rx.cond(is_owner, rx.fragment(rx.cond(others, grant), new))),
        forms.problem_note(problem),
        rx.cond(
            granted,
            rx.el.div(rx.foreach(granted, row)),
            rx.el.p(f"It has no account to sign with, so it cannot publish yet. {advice}"),
        ),
        role="group",
        aria_label="Author as",
        class_name="sa-authors",
        **props,
    )
