"""Agents that answer on chat platforms."""
