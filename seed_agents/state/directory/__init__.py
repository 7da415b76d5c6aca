"""An account's agents, providers and sessions on every server, kept current."""
