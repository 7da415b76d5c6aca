"""The dialog that creates an agent."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.agents.model_fields import ModelPicker, model_fields
from seed_agents_ui.block_editor import block_editor
from seed_agents_ui.forms import Choice


def create_agent_dialog(
    *,
    is_open: rx.Var[bool],
    servers: rx.Var[Sequence[Choice]],
    server: rx.Var[str],
    picker: rx.Var[ModelPicker],
    prompt: str,
    site: rx.Var[str] | str = "",
    notice: rx.Var[str] | str = "",
    saving: rx.Var[bool],
    problem: rx.Var[str],
    draft_key: rx.Var[str] | str = "",
    import_href: rx.Var[str] | str = "",
    on_server: Any,
    on_provider: Any,
    on_model: Any,
    on_add_provider: Any,
    on_create: Any,
    on_close: Any,
    **props: Any,
) -> rx.Component:
    """`on_create` receives the form's `name`, `model`, `reasoning_level`, `thoroughness` and `prompt`.

    Given the name of a Seed `site`, it offers an account there, and the form has `with_account` if that is
    ticked. A `notice` takes the form's place, for news about the agent that was created.
    With a `draft_key`, a name and prompt that were typed but not submitted are there the next time.
    """
    shown = picker.to(ModelPicker)
    name = forms.text_input("name", placeholder="Research helper", required=True, auto_focus=True, dir="auto")
    system_prompt = block_editor("prompt", label="System prompt", default_value=prompt, draft_key=draft_key)
    form = forms.dialog_form(
        forms.field(
            "Name", name, rx.cond(import_href, rx.link("Import an agent from a file", href=import_href))
        ),
        rx.cond(site, _account_choice(site)),
        rx.cond(
            servers.to(list).length() > 1,
            forms.field("Server", forms.select(forms.options(servers), value=server, on_change=on_server)),
        ),
        model_fields(
            picker,
            on_provider=on_provider,
            on_model=on_model,
            provider_hint=forms.text_button("Add a provider", **forms.opens(on_add_provider)),
        ),
        forms.captioned("System prompt", system_prompt),
        forms.draft(draft_key, "name"),
        problem=problem,
        buttons=[
            forms.quiet_button("Cancel", on_click=on_close),
            rx.button(
                "Create agent",
                type="submit",
                loading=saving,
                disabled=shown.loading | (shown.provider == ""),
            ),
        ],
        on_submit=on_create,
    )
    told = rx.el.div(
        rx.el.p(notice, role="status", overflow_wrap="anywhere"),
        rx.el.div(rx.button("Open the agent", on_click=on_close, auto_focus=True), class_name="sa-buttons"),
        class_name="sa-dialog-body",
    )
    return forms.dialog(
        rx.cond(notice, "Agent created, without an account", "Create agent"),
        "An agent has its own model, instructions, memory and chats.",
        rx.cond(notice, told, form),
        is_open=is_open,
        on_close=on_close,
        **props,
    )


def _account_choice(site: Any) -> rx.Component:
    box = forms.checkbox(
        "with_account", "Give it a Seed account", default_checked=True, aria_describedby="sa-account-hint"
    )
    hint = (
        f"This publishes a public profile with the agent’s name on {site}. Anyone there can then mention the "
        "agent, and it replies using your model."
    )
    return rx.el.div(
        box,
        rx.el.div(hint, id="sa-account-hint", class_name="sa-hint"),
    )
