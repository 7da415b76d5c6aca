"""Backing up, restoring, and moving from SQLite to Postgres."""
