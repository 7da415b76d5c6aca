"""The dialog that lists an account's providers and adds one."""

from collections.abc import Sequence
from typing import Any

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.providers.form import provider_form
from seed_agents_ui.providers.picker import provider_logo, provider_picker
from seed_agents_ui.providers.sign_in import sign_in_form
from seed_agents_ui.providers.views import (
    ProviderForm,
    ProviderKind,
    ProviderServer,
    ProviderSignIn,
    ProviderView,
)
from seed_agents_ui.shell import icon_button, item, item_list


def providers_dialog(
    *,
    is_open: rx.Var[bool],
    kinds: list[ProviderKind],
    providers: rx.Var[Sequence[ProviderView]],
    form: rx.Var[ProviderForm],
    server: rx.Var[ProviderServer],
    sign_in: rx.Var[ProviderSignIn],
    problem: rx.Var[str],
    offer: rx.Component | None = None,
    on_choose: Any,
    on_edit: Any,
    on_remove: Any,
    on_save: Any,
    on_sign_in: Any,
    on_paste: Any,
    on_back: Any,
    on_close: Any,
    **props: Any,
) -> rx.Component:
    """`on_choose` receives a kind's id, and `on_edit`, `on_sign_in` and `on_remove` a provider's name.

    The name is empty for a first sign-in. `on_save` receives the form's `name`, `api_key`, `base_url`,
    `no_key` and `skip_check`, and `on_paste` its `address`.
    """
    shown, host, login = form.to(ProviderForm), server.to(ProviderServer), sign_in.to(ProviderSignIn)
    signing_in = login.step.bool()
    start_sign_in = on_sign_in(rx.cond(shown.editing, shown.name, ""))
    methods = rx.cond(
        host.offers_sign_in & shown.kind.has_sign_in & ~shown.editing,
        _methods(signing_in, on_choose(shown.kind.id), start_sign_in),
    )
    adding = rx.cond(
        signing_in,
        sign_in_form(
            sign_in=login, problem=problem, on_paste=on_paste, on_retry=start_sign_in, on_cancel=on_back
        ),
        provider_form(
            form=shown, key_refusal=host.key_refusal, problem=problem, on_save=on_save, on_back=on_back
        ),
    )
    listing = rx.el.div(
        forms.problem_note(problem),
        rx.cond(
            providers,
            item_list(
                rx.foreach(
                    providers, lambda each: _saved(each, host.offers_sign_in, on_edit, on_sign_in, on_remove)
                ),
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
            rx.cond(
                shown.editing,
                rx.cond(signing_in, "Sign in again", f"Edit {shown.name}"),
                f"Add {shown.kind.label}",
            ),
            "Model providers",
        ),
        rx.fragment(
            rx.cond(host.label, f"On {host.label}. ", ""),
            "Keys are stored encrypted, and never shown again.",
        ),
        methods,
        rx.cond(shown.kind.id, adding, listing),
        is_open=is_open,
        on_close=on_close,
        **props,
    )


def _saved(provider: Any, can_sign_in: Any, on_edit: Any, on_sign_in: Any, on_remove: Any) -> rx.Component:
    again = f"Sign in again to {provider.name}"
    sign_in = rx.cond(
        provider.expired,
        rx.button("Sign in again", size="1", aria_label=again, on_click=on_sign_in(provider.name)),
        icon_button("log-in", again, on_click=on_sign_in(provider.name)),
    )
    return item(
        provider_logo(provider.kind),
        provider.name,
        rx.el.span(provider.detail, color=rx.cond(provider.expired, "var(--amber-11)", "inherit")),
        rx.cond(
            provider.signs_in,
            rx.cond(can_sign_in, sign_in),
            icon_button("pencil", f"Edit {provider.name}", on_click=on_edit(provider.name)),
        ),
        forms.confirm(
            icon_button("trash-2", f"Remove {provider.name}"),
            f"Remove {provider.name}?",
            f"Its {rx.cond(provider.signs_in, 'sign-in', 'key')} is deleted. "
            "Agents that use it cannot reply until you give them another provider.",
            "Remove",
            on_remove(provider.name),
        ),
        key=provider.name,
    )


def _methods(signing_in: Any, on_key: Any, on_sign_in: Any) -> rx.Component:
    return rx.el.div(
        rx.el.button("API key", type="button", aria_pressed=~signing_in, on_click=on_key),
        rx.el.button("Sign in with ChatGPT", type="button", aria_pressed=signing_in, on_click=on_sign_in),
        role="group",
        aria_label="How to connect",
        class_name="sa-provider-methods",
    )
