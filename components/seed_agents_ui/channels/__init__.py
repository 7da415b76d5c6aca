"""Agents that answer in chat channels: their lists, and the dialog that binds one."""
