"""The dialog that lists an account's providers and adds one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import reflex as rx

from seed_agents_ui import forms
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.providers.form import provider_form
from seed_agents_ui.providers.picker import provider_logo, provider_picker
from seed_agents_ui.providers.sign_in import sign_in_form
from seed_agents_ui.providers.steps import ProviderSteps
from seed_agents_ui.providers.views import (
    ProviderForm,
    ProviderKind,
    ProviderServer,
    ProviderSignIn,
    ProviderView,
)
from seed_agents_ui.shell import item, item_list


class _Events(NamedTuple):
    """A control shows only if its handler is here."""

    save: Any
    remove: Any
    close: Any
    choose: Any
    edit: Any
    back: Any
    sign_in: Any = None
    paste: Any = None


def providers_dialog(
    providers: rx.Var[Sequence[ProviderView]] | Sequence[ProviderView],
    *,
    kinds: Sequence[ProviderKind],
    trigger: rx.Component | None = None,
    is_open: rx.Var[bool] | None = None,
    description: str = "The services that run your models.",
    problem: rx.Var[str] | str = "",
    offer: rx.Component | None = None,
    form: rx.Var[ProviderForm] | None = None,
    server: rx.Var[ProviderServer] | ProviderServer = ProviderServer(),  # noqa: B008
    sign_in: rx.Var[ProviderSignIn] | ProviderSignIn = ProviderSignIn(),  # noqa: B008
    on_save: Any = None,
    on_remove: Any = None,
    on_close: Any = None,
    on_choose: Any = None,
    on_edit: Any = None,
    on_back: Any = None,
    on_sign_in: Any = None,
    on_paste: Any = None,
    **props: Any,
) -> rx.Component:
    """`trigger` opens it, or else `is_open` and `on_close` say when it shows.

    `on_save` receives the form's `kind`, `name`, `api_key`, `base_url`, `no_key` and `skip_check`, and
    `on_remove` a provider's name. The dialog then returns to its list, unless the state var `problem` is set.

    To decide that yourself, keep a `form`: `on_choose` receives a kind's id, `on_edit` a provider's name, and
    `on_back` asks for the list. Sign in with ChatGPT needs that too. `on_sign_in` receives a provider's name,
    which is empty for a first sign-in, and `on_paste` a form's `address`.
    """
    if (trigger is None) == (is_open is None) or (is_open is None) != (on_close is None):
        raise TypeError("providers_dialog() takes either `trigger`, or `is_open` and `on_close`.")
    saved = rx.Var.create(providers).to(list[ProviderView])
    host = rx.Var.create(server).to(ProviderServer)
    login = rx.Var.create(sign_in).to(ProviderSignIn)

    def draw(shown: Any, events: _Events) -> rx.Component:
        signing_in = login.step.bool()
        title = rx.cond(
            shown.editing,
            rx.cond(signing_in, "Sign in again", f"Edit {shown.name}"),
            f"Add {shown.kind.label}",
        )
        listing = _listing(saved, kinds, host, problem, offer, events)
        return forms.dialog(
            rx.cond(shown.kind.id, title, "Model providers"),
            rx.fragment(rx.cond(host.label, f"On {host.label}. ", ""), description),
            rx.cond(shown.kind.id, _adding(shown, host, login, problem, events), listing),
            trigger=trigger,
            is_open=is_open,
            on_close=events.close,
            **props,
        )

    def with_own_steps(steps: Any) -> rx.Component:
        events = _Events(
            save=on_save and [on_save, steps.back_unless_refused()],
            remove=on_remove,
            close=[steps.back(), *([on_close] if on_close else [])],
            choose=on_save and (lambda kind: steps.choose(kind, saved)),
            edit=on_save and (lambda name: steps.edit(name, saved)),
            back=steps.back,
        )
        return draw(steps.form, events)

    if form is None:
        return ProviderSteps.create(with_own_steps, kinds, problem)
    events = _Events(on_save, on_remove, on_close, on_choose, on_edit, on_back, on_sign_in, on_paste)
    return draw(form.to(ProviderForm), events)


def _adding(shown: Any, host: Any, login: Any, problem: Any, events: _Events) -> rx.Component:
    by_key = provider_form(
        form=shown, key_refusal=host.key_refusal, problem=problem, on_save=events.save, on_back=events.back
    )
    if not events.sign_in:
        return by_key
    signing_in = login.step.bool()
    start = events.sign_in(rx.cond(shown.editing, shown.name, ""))
    by_sign_in = sign_in_form(
        sign_in=login, problem=problem, on_paste=events.paste, on_retry=start, on_cancel=events.back
    )
    return rx.fragment(
        rx.cond(
            host.offers_sign_in & shown.kind.has_sign_in & ~shown.editing,
            _methods(signing_in, events.choose(shown.kind.id), start),
        ),
        rx.cond(signing_in, by_sign_in, by_key),
    )


def _listing(
    saved: Any, kinds: Sequence[ProviderKind], host: Any, problem: Any, offer: Any, events: _Events
) -> rx.Component:
    rows = item_list(rx.foreach(saved, lambda each: _saved(each, host.offers_sign_in, events)))
    picker = events.choose and rx.el.div(
        rx.text("Add a provider", weight="medium", margin_bottom="var(--space-2)"),
        provider_picker(kinds, on_choose=events.choose),
    )
    none = rx.fragment() if picker else rx.el.p("No providers yet.", class_name="sa-hint")
    return rx.el.div(
        forms.problem_note(problem),
        rx.cond(saved, rows, none),
        *filter(None, [offer, picker]),
        class_name="sa-dialog-body",
    )


def _saved(provider: Any, can_sign_in: Any, events: _Events) -> rx.Component:
    again = f"Sign in again to {provider.name}"
    sign_in = events.sign_in and rx.cond(
        provider.expired,
        rx.button("Sign in again", size="1", aria_label=again, on_click=events.sign_in(provider.name)),
        icon_button("log-in", again, on_click=events.sign_in(provider.name)),
    )
    edit = events.edit and icon_button("pencil", f"Edit {provider.name}", on_click=events.edit(provider.name))
    remove = events.remove and forms.confirm_button(
        "trash-2",
        "Remove",
        provider.name,
        f"Its {rx.cond(provider.signs_in, 'sign-in', 'key')} is deleted. "
        "Agents that use it cannot reply until you give them another provider.",
        events.remove(provider.name),
    )
    return item(
        provider_logo(provider.kind),
        provider.name,
        rx.el.span(provider.detail, color=rx.cond(provider.expired, "var(--amber-11)", "inherit")),
        rx.cond(provider.signs_in, rx.cond(can_sign_in, sign_in or rx.fragment()), edit or rx.fragment()),
        remove or rx.fragment(),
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
