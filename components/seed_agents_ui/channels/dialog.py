"""The Bind channel dialog. A credential is chosen by name, and never typed or shown."""

from collections.abc import Mapping
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.channels.lists import Box
from seed_agents_ui.channels.views import BindingForm, PlatformHelp

_AUDIENCES = {
    "": "That user, or else everyone with few tools",
    "user": "Only that user",
    "members": "Everyone, with few tools",
    "trusted": "Everyone, with all its tools",
}


def bind_dialog(
    form: rx.Var[BindingForm],
    *,
    agents: Any,
    platforms: Mapping[str, str],
    advice: rx.Var[PlatformHelp],
    credentials: Any,
    where: Any,
    problem: Any,
    saving: Any,
    on_platform: Any,
    on_check: Any,
    on_save: Any,
    on_close: Any,
) -> rx.Component:
    """`credentials` are the chosen platform's names, and `where` says how to add one.

    `on_save` gets `agent_id`, `credential`, `channel_id`, `user_id` and `audience`.
    """
    shown, hints = form.to(BindingForm), advice.to(PlatformHelp)
    fixed = shown.is_saved
    agent = forms.select(
        forms.options(agents),
        name="agent_id",
        default_value=shown.agent_id,
        disabled=fixed,
    )
    platform = forms.select(
        *(rx.el.option(label, value=name) for name, label in platforms.items()),
        value=shown.platform,
        on_change=on_platform,
        disabled=fixed,
    )
    credential = forms.select(
        rx.foreach(credentials, lambda name: rx.el.option(name, value=name)),
        name="credential",
        disabled=fixed,
    )
    none = Box.create(
        rx.el.strong("No credential for this platform yet"),
        rx.el.p(hints.credential, " ", where),
        rx.el.pre(hints.example),
        forms.quiet_button("Check again", size="1", on_click=on_check),
        class_name="sa-binding-setup",
    )
    audience = forms.select(
        *(rx.el.option(label, value=name) for name, label in _AUDIENCES.items()),
        name="audience",
        default_value=shown.audience,
    )
    channel = _id_input("channel_id", shown.channel_id, required=True, disabled=fixed)
    fields = forms.dialog_form(
        rx.el.div(forms.field("Agent", agent), forms.field("Platform", platform), class_name="sa-field-row"),
        rx.cond(credentials, forms.field("Credential", credential, "Its secret stays on the server."), none),
        forms.field(hints.channel_label, channel, hints.channel),
        forms.field(
            "User id (optional)",
            _id_input("user_id", shown.user_id),
            f"The only person who can answer approvals there. {hints.user}",
        ),
        forms.field(
            "Whom it answers",
            audience,
            "With few tools it cannot run code, or reach its memory or other chats.",
        ),
        problem=problem,
        buttons=[
            forms.quiet_button("Cancel", on_click=on_close),
            rx.button(
                rx.cond(fixed, "Save", "Bind"),
                type="submit",
                loading=saving,
                disabled=credentials.length() == 0,
            ),
        ],
        on_submit=on_save,
    )
    return forms.dialog(
        rx.cond(fixed, "Edit binding", "Bind channel"),
        "The agent answers what is written there, in a chat of its own.",
        fields,
        is_open=shown.is_open,
        on_close=on_close,
    )


def _id_input(name: str, value: Any, **props: Any) -> rx.Component:
    return forms.text_input(name, default_value=value, auto_capitalize="none", **props)
