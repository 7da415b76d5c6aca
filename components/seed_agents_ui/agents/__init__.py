"""Agents: their avatars, and the form that creates one."""
