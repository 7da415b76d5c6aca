"""The invitation to sign in, and the menu of whoever has."""

from seed_agents_ui.account.invitation import SignInActions, sign_in_invitation
from seed_agents_ui.account.menu import account_menu

__all__ = ["SignInActions", "account_menu", "sign_in_invitation"]
