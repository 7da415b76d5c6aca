"""The gate that every page stands behind, and the account's menu."""

import reflex as rx

from seed_agents.accounts import paths
from seed_agents.state.identity import Identity
from seed_agents_ui import account

_ACTIONS = account.SignInActions(
    new_words=paths.NEW_WORDS, words=paths.WORDS, key_file=paths.KEY_FILE, status=paths.STATUS
)


def signed_in_only(content: rx.Component) -> rx.Component:
    """Shows `content`, or invites sign-in at the same address. The page must run `Identity.load`."""
    return rx.cond(
        Identity.known & ~Identity.signed_in,
        _invitation(),
        rx.el.div(content, class_name="sa-account-gate", data_known=Identity.known),
    )


@rx.memo
def _invitation() -> rx.Component:
    return account.sign_in_invitation(_ACTIONS, link_hint=Identity.has_local_account)


def account_menu() -> rx.Component:
    return account.account_menu(
        account_id=Identity.account_id, name=Identity.name, sign_out_action=paths.SIGN_OUT
    )
