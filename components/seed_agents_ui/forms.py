"""Dialogs and labelled fields. Fields are uncontrolled: typing sends nothing and is never overwritten."""

from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.event import EventChain

from seed_agents_ui.browser import Styled, StyledDiv, module
from seed_agents_ui.buttons import icon_button

# Escape also cancels an input method's candidate, and that must not close the dialog.
_UNLESS_COMPOSING = rx.Var("((e) => { if (e.isComposing || e.keyCode === 229) e.preventDefault(); })")


@dataclass(frozen=True)
class Choice:
    value: str
    label: str


class _Styled(StyledDiv):
    _stylesheet = "forms.css"


class _Helper(Styled):
    _stylesheet = "forms.css"
    library = module("forms.tsx")


class _ReturnFocus(_Helper):
    tag = "ReturnFocus"


class _FormDraft(_Helper):
    tag = "FormDraft"

    draft_key: rx.Var[str]
    fields: rx.Var[list[str]]


class _FollowStored(_Helper):
    tag = "FollowStored"

    values: rx.Var[dict[str, str]]


def opens(on_click: Any) -> dict[str, Any]:
    """The props of a button whose event opens a `dialog`. It looks pressed until that has come."""
    return {"on_click": on_click, "aria_haspopup": "dialog", "data_opens_dialog": ""}


def dialog(
    title: Any,
    description: Any,
    *body: rx.Component,
    is_open: Any,
    on_close: Any,
    trigger: rx.Component | None = None,
    **props: Any,
) -> rx.Component:
    """Closes on Escape or its button, but not on a stray click outside, which would lose what was typed."""
    close = rx.el.button(
        rx.icon("x", size=16), type="button", aria_label="Close", class_name="sa-icon-button sa-dialog-close"
    )
    return rx.dialog.root(
        *([rx.dialog.trigger(trigger)] if trigger else []),
        rx.dialog.content(
            _Styled.create(
                rx.el.header(
                    rx.dialog.title(title),
                    rx.dialog.description(description),
                ),
                *body,
                rx.dialog.close(close),
                _ReturnFocus.create(),
                class_name="sa-dialog",
            ),
            on_escape_key_down=_UNLESS_COMPOSING.to(rx.vars.FunctionVar, EventChain),
            on_interact_outside=rx.prevent_default,
            **{"max_width": "540px", "padding": "0", **props},
        ),
        open=is_open,
        on_open_change=on_close and (lambda _: on_close),
    )


def dialog_form(
    *fields: rx.Component, problem: Any, buttons: list[rx.Component], **props: Any
) -> rx.Component:
    """The fields scroll, while the problem and the buttons stay in view."""
    return rx.el.form(
        rx.el.div(*fields, class_name="sa-dialog-body"),
        rx.el.footer(problem_note(problem), rx.el.div(*buttons, class_name="sa-buttons")),
        auto_complete="off",
        **props,
    )


def draft(key: Any, *fields: str) -> rx.Component:
    """Keeps the text of a form's `fields` in the browser until it is submitted, unless `key` is empty."""
    return _FormDraft.create(draft_key=key, fields=list(fields))


def follow_stored(**values: Any) -> rx.Component:
    """Keeps a form's fields, by name, at these changing values, but for those that have been edited."""
    return _FollowStored.create(values=values)


def field(label: Any, control: rx.Component, hint: Any = None) -> rx.Component:
    note = [] if hint is None else [rx.el.div(hint, class_name="sa-hint")]
    return _Styled.create(rx.el.label(rx.el.span(label), control), *note, class_name="sa-field")


def captioned(caption: Any, control: rx.Component) -> rx.Component:
    """A `field` for a control that a `<label>` cannot name, and that so has a name of its own."""
    return _Styled.create(rx.el.span(caption, aria_hidden="true"), control, class_name="sa-field")


def text_input(name: str, **props: Any) -> rx.Component:
    return rx.el.input(name=name, spell_check=False, class_name="sa-control", **props)


def select(*options: rx.Component, quiet: bool = False, **props: Any) -> rx.Component:
    """The browser's own: it searches as one types, and stays quick with hundreds of options."""
    return _Styled.create(
        rx.el.select(*options, class_name="sa-control", **props), class_name="sa-select", data_quiet=quiet
    )


def options(choices: Any) -> rx.Component:
    """For a `select`, from a var of `Choice`s."""
    return rx.foreach(choices, lambda choice: rx.el.option(choice.label, value=choice.value))


def checkbox(name: str, label: str, **props: Any) -> rx.Component:
    return rx.el.label(rx.el.input(type="checkbox", name=name, **props), label, class_name="sa-checkbox")


def problem_note(text: Any) -> rx.Component:
    return rx.cond(
        text,
        _Styled.create(
            rx.icon("circle-alert", size=16), rx.el.span(text), role="alert", class_name="sa-problem"
        ),
    )


def confirm(trigger: rx.Component, title: Any, text: Any, action: str, on_confirm: Any) -> rx.Component:
    """Asks before something that cannot be undone."""
    return rx.alert_dialog.root(
        rx.alert_dialog.trigger(trigger),
        rx.alert_dialog.content(
            rx.alert_dialog.title(title),
            rx.alert_dialog.description(text),
            _Styled.create(
                rx.alert_dialog.cancel(quiet_button("Cancel")),
                rx.alert_dialog.action(rx.button(action, color_scheme="red", on_click=on_confirm)),
                class_name="sa-buttons",
            ),
            class_name="sa-confirm",
            max_width="420px",
            overflow_wrap="anywhere",
        ),
    )


def question(
    title: Any, text: Any, action: str, *, is_open: Any, on_confirm: Any, on_cancel: Any
) -> rx.Component:
    """A `confirm` that a state opens."""
    buttons = _Styled.create(
        quiet_button("Cancel", on_click=on_cancel),
        rx.button(action, color_scheme="red", on_click=on_confirm),
        class_name="sa-buttons",
        padding="var(--space-1) var(--space-5) var(--space-5)",
    )
    return dialog(title, text, buttons, is_open=is_open, on_close=on_cancel, max_width="420px")


def confirm_button(icon: str, verb: str, name: Any, consequence: Any, on_confirm: Any) -> rx.Component:
    """An icon that asks before it does `verb` to the thing called `name`."""
    return confirm(icon_button(icon, f"{verb} {name}"), f"{verb} {name}?", consequence, verb, on_confirm)


def quiet_button(*children: Any, **props: Any) -> rx.Component:
    return rx.button(*children, type="button", variant="soft", color_scheme="gray", **props)


def text_button(*children: Any, **props: Any) -> rx.Component:
    return rx.el.button(*children, type="button", class_name="sa-text-button", **props)


def afresh(version: Any, fields: rx.Component) -> rx.Component:
    """Makes uncontrolled `fields` anew, from their defaults, whenever `version` changes."""
    # A key given to a component that uses state would end up inside it, where React ignores it.
    return rx.foreach([rx.Var.create(version).to_string()], lambda key: rx.el.div(fields, key=key))
