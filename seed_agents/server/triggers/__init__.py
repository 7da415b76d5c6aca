"""Triggers: work that starts without a person."""
