"""The pages about the chosen project: its agents, its models and its settings."""
