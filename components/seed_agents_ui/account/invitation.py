"""A page that offers the four ways in."""

from dataclasses import dataclass

import reflex as rx

from seed_agents_ui.account.parts import AccountForm, NewAccount, SignInWatch, VaultForm


@dataclass(frozen=True)
class SignInActions:
    """The addresses that the forms use. A refusal is a 4xx answer with a sentence of plain text."""

    new_words: str
    """POST; answers `{words, fileName, fileText}`."""
    words: str
    """POST with `words` and `passphrase`."""
    key_file: str
    """POST with `file` and `password`."""
    vault: str
    """POST with the `page` to come back to; answers `{url}`, where the browser then goes."""
    status: str
    """GET; answers `{signedIn}`."""


def sign_in_invitation(
    actions: SignInActions,
    *,
    link_hint: rx.Var[bool] | bool = False,
    vault_name: rx.Var[str] | str = "",
    vault_problem: rx.Var[str] | str = "",
) -> rx.Component:
    """`link_hint` adds a line about the link that the command prints. `vault_problem` turns the vault off."""
    return rx.el.main(
        rx.el.div(
            rx.vstack(
                rx.el.div(rx.icon("sprout", size=24), class_name="sa-invitation-mark"),
                rx.heading("Sign in to Seed Agents", size="6", weight="medium"),
                rx.text("Your account holds your agents and chats.", size="2", color_scheme="gray"),
                align="center",
                spacing="2",
                text_align="center",
            ),
            rx.cond(link_hint, _link_hint()),
            _vault(actions, vault_name, vault_problem),
            rx.tabs.root(
                rx.tabs.list(
                    rx.tabs.trigger("New account", value="new"),
                    rx.tabs.trigger("Recovery words", value="words"),
                    rx.tabs.trigger("Key file", value="file"),
                ),
                rx.tabs.content(_new_account(actions), value="new", force_mount=True),
                rx.tabs.content(_words(actions), value="words", force_mount=True),
                rx.tabs.content(_key_file(actions), value="file", force_mount=True),
                default_value="new",
                class_name="sa-invitation-card",
            ),
            class_name="sa-invitation-column",
        ),
        SignInWatch.create(action=actions.status),
        class_name="sa-invitation",
    )


def _link_hint() -> rx.Component:
    return rx.callout.root(
        rx.callout.icon(rx.icon("terminal", size=16)),
        rx.callout.text(
            "To use this computer’s own account, run ",
            rx.code("seed-agents link", variant="ghost", white_space="nowrap"),
            " and open the link it prints.",
        ),
        size="1",
    )


def _vault(actions: SignInActions, name: rx.Var[str] | str, problem: rx.Var[str] | str) -> rx.Component:
    return VaultForm.create(
        rx.el.button(
            rx.icon("key-round", size=16),
            "Sign in with a Seed vault",
            type="submit",
            disabled=rx.Var.create(problem) != "",
            aria_describedby="sa-vault-note",
            class_name="sa-account-button",
            data_quiet=True,
        ),
        rx.el.small(
            rx.cond(problem, problem, f"For an account kept at {name}. Its key stays there."),
            id="sa-vault-note",
        ),
        action=actions.vault,
        class_name="sa-account-form sa-vault",
    )


def _new_account(actions: SignInActions) -> rx.Component:
    return NewAccount.create(
        rx.el.p(
            "No email and no password. You get twelve recovery words, which open the account in any browser "
            "and in Seed’s own apps.",
            class_name="sa-account-note",
        ),
        _submit("Create account"),
        action=actions.new_words,
        sign_in_action=actions.words,
    )


def _words(actions: SignInActions) -> rx.Component:
    return AccountForm.create(
        rx.el.label(
            "Recovery words",
            rx.text_area(
                name="words",
                placeholder="12 to 24 words, in order",
                required=True,
                rows="3",
                # Spell checkers and form history would copy the words elsewhere.
                custom_attrs={"spellCheck": False, "autoComplete": "off", "autoCapitalize": "none"},
            ),
        ),
        _secret("Passphrase", "Only if you set one. A typo here opens a different account."),
        _submit("Sign in"),
        action=actions.words,
        class_name="sa-account-form",
    )


def _key_file(actions: SignInActions) -> rx.Component:
    return AccountForm.create(
        rx.el.label(
            "Key file",
            rx.el.input(type="file", name="file", required=True),
            rx.el.small("A .hmkey.json file, or the recovery words you downloaded."),
        ),
        _secret("Password", "Only if the file has one."),
        _submit("Sign in"),
        action=actions.key_file,
        class_name="sa-account-form",
    )


def _secret(label: str, hint: str) -> rx.Component:
    # "new-password" stops the browser filling in some other password saved for this address.
    field = rx.input(name=label.lower(), type="password", custom_attrs={"autoComplete": "new-password"})
    return rx.el.label(label, field, rx.el.small(hint))


def _submit(label: str) -> rx.Component:
    return rx.el.button(label, type="submit", class_name="sa-account-button")
