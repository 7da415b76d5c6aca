"""Signing identities: the Accounts dialog, Author as, and the key that a new agent is given."""
