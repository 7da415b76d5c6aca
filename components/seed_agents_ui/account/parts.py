"""The pieces of signing in and out that run in the browser."""

import reflex as rx

from seed_agents_ui.browser import Styled, module


class _Part(Styled):
    library = module("account.tsx")
    _stylesheet = "account.css"


class AccountForm(_Part):
    """Posts its fields to `action`. Success reloads the page; a refusal's text shows in the form."""

    tag = "AccountForm"

    action: rx.Var[str]
    # On success, localStorage keys that start with this are removed.
    forget_prefix: rx.Var[str]


class NewAccount(_Part):
    """Its children are the first step, and hold the button that asks `action` for recovery words."""

    tag = "NewAccount"

    action: rx.Var[str]
    sign_in_action: rx.Var[str]


class VaultForm(_Part):
    """Asks `action` where to sign in, and goes there."""

    tag = "VaultForm"

    action: rx.Var[str]


class SignInWatch(_Part):
    tag = "SignInWatch"

    action: rx.Var[str]


class CopyAccountId(_Part):
    tag = "CopyAccountId"

    account_id: rx.Var[str]
