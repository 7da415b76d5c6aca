"""One module for each platform that we connect to. Each is imported only when a binding needs it."""
