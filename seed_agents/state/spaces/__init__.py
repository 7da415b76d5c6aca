"""Seed spaces: the one that is in play in a tab, and publishing an agent to one's own."""
