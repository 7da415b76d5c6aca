"""An account's name and icon. Outside `AccountProfiles` they are its short id and a generated picture."""

import reflex as rx

from seed_agents_ui.browser import Styled, module


class _Part(Styled):
    library = module("profiles.tsx")
    _stylesheet = "profiles.css"


class AccountProfiles(_Part):
    """What is inside it asks `GET <action>?server=…&id=…&id=…`, for `{id: {name, icon, pending}}`."""

    tag = "AccountProfiles"

    # Without one, that of the `AccountProfiles` around it.
    action: rx.Var[str]
    server: rx.Var[str]
    # Where links and embeds ask about the server's Seed site. See `seed_lookup.ts`.
    seed: rx.Var[str]


class AccountName(_Part):
    tag = "AccountName"
    _base_class = "sa-account-name"

    account_id: rx.Var[str]
    # Shown while the account has no name of its own.
    fallback: rx.Var[str]
    # Anyone can take any name, so set this wherever it matters who it is.
    with_id: rx.Var[bool]


class AccountAvatar(_Part):
    tag = "AccountAvatar"

    account_id: rx.Var[str]
