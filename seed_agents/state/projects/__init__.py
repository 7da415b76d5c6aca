"""Projects, and what each holds: definitions, subagents, teams and model settings."""
