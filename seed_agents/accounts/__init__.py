"""Who a browser is signed in as, and the key that signs for them."""

from seed_agents.accounts.local import local_account, local_sign_in_path
from seed_agents.accounts.sign_ins import SignIn, SignIns, shared_sign_ins

__all__ = ["SignIn", "SignIns", "local_account", "local_sign_in_path", "shared_sign_ins"]
