"""A row for each built-in ability, with its switch."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.shell import item
from seed_agents_ui.tools.lines import Line, chip, controls, help_note, titled
from seed_agents_ui.tools.views import Caveat, GrantView


def grant_row(
    grant: GrantView,
    *beneath: rx.Component,
    granted: Any,
    caveat: rx.Var[Caveat],
    read_only: Any = False,
    on_change: Any,
    on_info: Any,
    **props: Any,
) -> rx.Component:
    """The switch works even while the server cannot honour it, as the grant holds once it can.

    `beneath` is for the grant's own settings.
    """
    note = caveat.to(Caveat)
    switch = rx.switch(checked=granted, on_change=on_change, disabled=read_only, aria_label=grant.label)
    return Line.create(
        item(
            rx.icon(grant.icon, size=16),
            titled(rx.el.span(grant.label), chip(note.chip, "amber")),
            grant.summary,
            controls(icon_button("info", f"Contract of {grant.label}", **forms.opens(on_info)), switch),
        ),
        help_note(note.help),
        *beneath,
        role="group",
        aria_label=grant.label,
        data_caveat=note.chip,
        **props,
    )
