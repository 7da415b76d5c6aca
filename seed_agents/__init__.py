"""Seed Agents for Python."""
