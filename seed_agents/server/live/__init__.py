"""Live updates on their way to subscribers. Nothing here is stored."""
