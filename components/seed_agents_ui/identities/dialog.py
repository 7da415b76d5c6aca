"""The dialog that lists, creates, imports, edits and deletes a server's signing identities."""

from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.event import no_args_event_spec

from seed_agents_ui import forms
from seed_agents_ui.browser import Styled, module
from seed_agents_ui.buttons import icon_button
from seed_agents_ui.identities.views import AccountsView, Identities, identity_row
from seed_agents_ui.shell import item_list, placeholder
from seed_agents_ui.tools.lines import nothing_yet


@dataclass(frozen=True)
class AccountsEvents:
    on_page: Any
    """Receives `list`, `new` or `import`."""
    on_edit: Any
    on_delete: Any
    """Both receive an identity's name."""
    on_create: Any
    """Receives the form's `label`."""
    on_posted: Any
    """An import or an edit has been accepted."""
    on_close: Any


class _PostedForm(Styled):
    library = module("identities.tsx")
    tag = "PostedForm"
    _stylesheet = "identities.css"
    _base_class = "sa-posted-form"

    action: rx.Var[str]
    holds_secret: rx.Var[bool]
    on_done: rx.EventHandler[no_args_event_spec]


def accounts_dialog(
    view: rx.Var[AccountsView],
    events: AccountsEvents,
    *,
    problem: Any = "",
    saving: Any = False,
    **props: Any,
) -> rx.Component:
    """Keys and pictures are posted to the view's URLs, so they never pass through state."""
    shown: Any = view.to(AccountsView)
    back = forms.quiet_button("Cancel", on_click=events.on_page("list"))
    body: Any = rx.match(
        shown.page,
        ("list", _listing(shown, events, problem)),
        ("new", _new(shown, events, back, problem, saving)),
        ("import", _import(shown, events, back)),
        ("edit", _edit(shown, events, back)),
        rx.el.div(rx.cond(problem, forms.problem_note(problem), placeholder()), class_name="sa-dialog-body"),
    )
    return forms.dialog(
        rx.match(
            shown.page,
            ("new", "New account"),
            ("import", "Import an account"),
            ("edit", "Edit account"),
            "Accounts",
        ),
        f"Seed accounts that your agents on {shown.server} can publish as. That server keeps their keys.",
        body,
        is_open=shown.page != "",
        on_close=events.on_close,
        **{"max_width": "580px", **props},
    )


def _listing(shown: Any, events: AccountsEvents, problem: Any) -> rx.Component:
    def row(identity: Any) -> rx.Component:
        return identity_row(
            identity,
            icon_button("pencil", f"Edit {identity.label}", on_click=events.on_edit(identity.name)),
            forms.confirm_button(
                "trash-2",
                "Delete",
                identity.label,
                "Its key is deleted from this server, and agents can no longer publish as it. What it has "
                "published stays public, and without a copy of the key nobody can change or remove that.",
                events.on_delete(identity.name),
            ),
        )

    none = nothing_yet("key-round", "No accounts yet", "Create one, then grant it on an agent’s Tools tab.")
    return Identities.create(
        forms.problem_note(problem),
        rx.cond(shown.identities, item_list(rx.foreach(shown.identities, row)), none),
        rx.el.div(
            forms.quiet_button("Import", on_click=events.on_page("import")),
            rx.button(rx.icon("plus", size=16), "New Account", on_click=events.on_page("new")),
            class_name="sa-buttons",
        ),
        class_name="sa-dialog-body",
    )


def _name(hint: Any, **props: Any) -> rx.Component:
    return forms.field("Name", forms.text_input("label", dir="auto", **props), hint)


def _new(shown: Any, events: AccountsEvents, back: rx.Component, problem: Any, saving: Any) -> rx.Component:
    hint = (
        f"This publishes a public profile on {shown.site}, with a page that says the account is an agent’s."
    )
    return forms.dialog_form(
        _name(hint, default_value=shown.editing.label, required=True, auto_focus=True),
        problem=problem,
        buttons=[back, rx.button("Create account", type="submit", loading=saving)],
        on_submit=events.on_create,
    )


def _import(shown: Any, events: AccountsEvents, back: rx.Component) -> rx.Component:
    words = rx.el.textarea(
        name="text",
        rows="3",
        placeholder="12 to 24 words, in order",
        auto_focus=True,
        class_name="sa-control",
        # Spell checkers and form history would copy the words elsewhere.
        custom_attrs={"spellCheck": False, "autoComplete": "off", "autoCapitalize": "none"},
    )
    password = forms.text_input("password", type="password", auto_complete="new-password")
    form = _posted(
        rx.el.p(
            "The server, and every agent that you grant this account to, can then act as it in full. "
            "Importing publishes nothing.",
            class_name="sa-hint",
        ),
        forms.field("Recovery words", words),
        forms.field(
            "Or a key file", rx.el.input(type="file", name="file"), "A .hmkey.json file, or saved words."
        ),
        forms.field("Password", password, "Only if the file has one, or the words have a passphrase."),
        _name("Optional. It is only for this list."),
        buttons=[back, rx.button("Import account", type="submit")],
        action=shown.import_url,
        holds_secret=True,
        on_done=events.on_posted,
    )
    refusal = rx.el.div(
        forms.problem_note(shown.no_import),
        rx.el.div(back, class_name="sa-buttons"),
        class_name="sa-dialog-body",
    )
    return rx.cond(shown.no_import, refusal, form)


def _edit(shown: Any, events: AccountsEvents, back: rx.Component) -> rx.Component:
    picture = rx.el.input(type="file", name="icon", accept="image/png,image/jpeg,image/gif,image/webp")
    hint = f"Saving publishes the name and icon on {shown.site}."
    return _posted(
        _name(hint, default_value=shown.editing.label, required=True, auto_focus=True),
        forms.field("Icon", picture, "Optional. A PNG, JPEG, GIF or WebP picture."),
        buttons=[back, rx.button("Save and publish", type="submit")],
        action=shown.editing.edit_url,
        on_done=events.on_posted,
    )


def _posted(*fields: rx.Component, buttons: list[rx.Component], **props: Any) -> rx.Component:
    return _PostedForm.create(
        rx.el.div(*fields, class_name="sa-dialog-body"),
        rx.el.footer(rx.el.div(*buttons, class_name="sa-buttons")),
        **props,
    )
