"""The pieces of signing in and out that run in the browser."""

import reflex as rx


class _Part(rx.Component):
    library = rx.asset("account.tsx", shared=True).importable_path

    def add_imports(self) -> rx.ImportDict:
        return {"": rx.asset("account.css", shared=True).importable_path}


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


class SignInWatch(_Part):
    tag = "SignInWatch"

    action: rx.Var[str]


class AccountAvatar(_Part):
    tag = "AccountAvatar"

    account_id: rx.Var[str]


class CopyAccountId(_Part):
    tag = "CopyAccountId"

    account_id: rx.Var[str]
