"""Search across an account's servers."""
