"""Definitions, running subagents, teams, and the models they run on."""
