"""The gate that every page stands behind, and the account's menu."""

import reflex as rx

from seed_agents.accounts import paths
from seed_agents.state import file_urls
from seed_agents.state.identity import Identity
from seed_agents_ui import account
from seed_agents_ui.browser import query_parameter

_ACTIONS = account.SignInActions(
    new_words=paths.NEW_WORDS,
    words=paths.WORDS,
    key_file=paths.KEY_FILE,
    vault=paths.VAULT,
    status=paths.STATUS,
)


def signed_in_only(content: rx.Component, invitation: rx.Component | None = None) -> rx.Component:
    """Shows `content`, or invites sign-in at the same address. The page must run `Identity.load`."""
    return rx.cond(
        Identity.known & ~Identity.signed_in,
        _invitation() if invitation is None else invitation,
        rx.el.div(
            account.AccountProfiles.create(content, action=file_urls.PROFILES, seed=file_urls.SEED),
            class_name="sa-account-gate",
            data_known=Identity.known,
        ),
    )


@rx.memo
def _invitation() -> rx.Component:
    return account.sign_in_invitation(
        _ACTIONS,
        link_hint=Identity.has_local_account,
        vault_name=Identity.vault_name,
        vault_problem=Identity.vault_problem,
    )


def with_names_from_page_server(content: rx.Component) -> rx.Component:
    """Accounts in `content` are named by the site of the server in the page's address, and not by our own."""
    return account.AccountProfiles.create(content, server=query_parameter("server"))


def account_menu(*items: rx.Component) -> rx.Component:
    return account.account_menu(
        *items,
        account_id=Identity.account_id,
        name=Identity.name,
        sign_out_action=paths.SIGN_OUT,
        is_guest=Identity.is_guest,
    )
