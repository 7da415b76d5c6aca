"""What an agent can use: its grants, its own tools, and MCP servers."""
