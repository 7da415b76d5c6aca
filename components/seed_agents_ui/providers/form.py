"""The form that adds a provider by its key or address, or edits one."""

from typing import Any

import reflex as rx

from seed_agents_ui import forms


def provider_form(*, form: Any, key_refusal: Any, problem: Any, on_save: Any, on_back: Any) -> rx.Component:
    self_hosted = form.kind.self_hosted
    base_url = forms.text_input(
        "base_url",
        default_value=form.base_url,
        placeholder="http://localhost:8080/v1",
        input_mode="url",
        required=True,
        auto_focus=True,
    )
    url_hint = rx.cond(
        form.editing & ~form.base_url.bool(),
        "Enter it again, even if it has not changed: this server does not show a saved address.",
        "Any server that speaks OpenAI’s chat API.",
    )
    refusal = rx.callout(key_refusal, icon="shield-alert", color_scheme="amber", size="1", role="note")
    return forms.dialog_form(
        rx.el.input(type="hidden", name="kind", value=form.kind.id),
        rx.cond(self_hosted, forms.field("Base URL", base_url, url_hint)),
        rx.cond(key_refusal, refusal, _key_field(form)),
        rx.cond(self_hosted & form.has_key, forms.checkbox("no_key", "Stop using the saved key")),
        forms.field(
            "Name", forms.text_input("name", default_value=form.name, read_only=form.editing, required=True)
        ),
        rx.cond(form.check_failed, forms.checkbox("skip_check", "Save it even though the check fails")),
        problem=problem,
        buttons=[
            forms.quiet_button("Back", on_click=on_back),
            rx.button(
                "Save provider",
                type="submit",
                loading=form.saving,
                disabled=form.saving | (key_refusal.bool() & ~self_hosted),
            ),
        ],
        on_submit=on_save,
    )


def _key_field(form: Any) -> rx.Component:
    self_hosted = form.kind.self_hosted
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
    return forms.field("API key", api_key, rx.cond(form.kind.key_page, key_link))
