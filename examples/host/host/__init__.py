"""A seed shop with pages, state and an API of its own, and Seed Agents at both levels."""
