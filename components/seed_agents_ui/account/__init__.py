"""The invitation to sign in, and the menu of whoever has."""

from seed_agents_ui.account.invitation import SignInActions, sign_in_invitation
from seed_agents_ui.account.menu import account_menu
from seed_agents_ui.account.profiles import AccountAvatar, AccountName, AccountProfiles

__all__ = [
    "AccountAvatar",
    "AccountName",
    "AccountProfiles",
    "SignInActions",
    "account_menu",
    "sign_in_invitation",
]
