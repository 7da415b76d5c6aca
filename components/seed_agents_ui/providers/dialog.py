"""The dialog that lists an account's providers and adds one."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.providers.picker import provider_line, provider_picker
from seed_agents_ui.providers.views import ProviderForm, ProviderKind, ProviderView


def providers_dialog(
    *,
    is_open: rx.Var[bool],
    kinds: list[ProviderKind],
    providers: rx.Var[Sequence[ProviderView]],
    form: rx.Var[ProviderForm],
    problem: rx.Var[str],
    description: Any = "Keys are stored encrypted, and never shown again.",
    server: Any = "",
    offer: rx.Component | None = None,
    on_choose: Any,
    on_edit: Any,
    on_remove: Any,
    on_save: Any,
    on_back: Any,
    on_close: Any,
    **props: Any,
) -> rx.Component:
    """`on_choose` receives a kind's id, and `on_edit` and `on_remove` a provider's name.

    `on_save` receives the form's `name`, `api_key`, `base_url` and `skip_check`.
    """
    shown = form.to(ProviderForm)
    listing = rx.el.div(
        forms.problem_note(problem),
        rx.cond(
            providers,
            rx.el.div(
                rx.foreach(providers, lambda each: _saved(each, on_edit, on_remove)),
                class_name="sa-provider-list",
            ),
        ),
        offer or rx.fragment(),
        rx.el.div(
            rx.text("Add a provider", weight="medium", margin_bottom="var(--space-2)"),
            provider_picker(kinds, on_choose=on_choose),
        ),
        class_name="sa-dialog-body",
    )
    return forms.dialog(
        rx.cond(
            shown.kind.id,
            rx.cond(shown.editing, f"Edit {shown.name}", f"Add {shown.kind.label}"),
            "Model providers",
        ),
        rx.fragment(rx.cond(server, f"On {server}. ", ""), description),
        rx.cond(shown.kind.id, _form(shown, problem, on_save, on_back), listing),
        is_open=is_open,
        on_close=on_close,
        **props,
    )


def _saved(provider: Any, on_edit: Any, on_remove: Any) -> rx.Component:
    def button(verb: str, icon: str, **props: Any) -> rx.Component:
        label = f"{verb} {provider.name}"
        return rx.icon_button(
            rx.icon(icon, size=16), variant="ghost", color_scheme="gray", aria_label=label, **props
        )

    return provider_line(
        provider.kind,
        provider.name,
        provider.detail,
        button("Edit", "pencil", on_click=on_edit(provider.name)),
        forms.confirm(
            button("Remove", "trash-2"),
            f"Remove {provider.name}?",
            "Its key is deleted. Agents that use it cannot reply until you give them another provider.",
            "Remove",
            on_remove(provider.name),
        ),
        key=provider.name,
    )


def _form(form: Any, problem: rx.Var[str], on_save: Any, on_back: Any) -> rx.Component:
    self_hosted = form.kind.self_hosted
    base_url = forms.text_input(
        "base_url",
        default_value=form.base_url,
        placeholder="http://localhost:8080/v1",
        input_mode="url",
        required=True,
        auto_focus=True,
    )
    api_key = forms.text_input(
        "api_key",
        type="password",
        auto_complete="new-password",
        placeholder=rx.cond(
            form.has_key, "Leave empty to keep the saved key", rx.cond(self_hosted, "Optional", "")
        ),
        required=~(self_hosted | form.has_key),
        auto_focus=~self_hosted,
    )
    key_link = rx.link(f"Get a key from {form.kind.label}", href=form.kind.key_page, is_external=True)
    url_hint = rx.cond(
        form.editing,
        "Enter it again, even if it has not changed: a saved address cannot be read back.",
        "Any server that speaks OpenAI’s chat API.",
    )
    return forms.dialog_form(
        rx.cond(self_hosted, forms.field("Base URL", base_url, url_hint)),
        forms.field("API key", api_key, rx.cond(form.kind.key_page, key_link)),
        forms.field(
            "Name", forms.text_input("name", default_value=form.name, read_only=form.editing, required=True)
        ),
        rx.cond(
            form.check_failed,
            rx.el.label(
                rx.el.input(type="checkbox", name="skip_check"),
                "Save it even though the check fails",
                class_name="sa-checkbox",
            ),
        ),
        problem=problem,
        buttons=[
            forms.quiet_button("Back", on_click=on_back),
            rx.button("Save provider", type="submit", loading=form.saving),
        ],
        on_submit=on_save,
    )
