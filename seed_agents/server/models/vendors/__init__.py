"""One module for each API. Its `build(endpoint, name)` makes the pydantic-ai model, and imports any SDK."""
