"""Reflex components for agent products."""
