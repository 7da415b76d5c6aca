"""Remote MCP servers, whose tools become callables of the agents that enable them."""
