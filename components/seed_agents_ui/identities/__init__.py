"""The Seed accounts that a server holds for its agents: the Accounts dialog, and Author as."""

from seed_agents_ui.identities.authors import author_as
from seed_agents_ui.identities.dialog import AccountsEvents, accounts_dialog
from seed_agents_ui.identities.views import AccountsView, IdentityView

__all__ = ["AccountsEvents", "AccountsView", "IdentityView", "accounts_dialog", "author_as"]
