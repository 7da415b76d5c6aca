"""The Settings page's section for a Seed node of one's own."""

import reflex as rx

from seed_agents.state.seed_node import SeedNodeState
from seed_agents_ui import forms
from seed_agents_ui.shell import section


def seed_node_section() -> rx.Component:
    address = forms.text_input(
        "node",
        default_value=SeedNodeState.url,
        placeholder="http://localhost:56004",
        input_mode="url",
        auto_capitalize="none",
    )
    form = rx.el.form(
        forms.field("Node address", address),
        rx.button("Save", type="submit", variant="soft"),
        on_submit=SeedNodeState.save,
        class_name="sa-server-form",
    )
    return section(
        "Your Seed node",
        "Optional. If you run Seed's desktop app or a Seed site, it is asked to fetch the pages that your "
        "open chat links to, so they are there when you look. Leave this empty to turn it off.",
        forms.afresh(SeedNodeState.url, form),
        forms.problem_note(SeedNodeState.problem),
        action=rx.text(SeedNodeState.status, role="status", color_scheme="gray", white_space="nowrap"),
    )
