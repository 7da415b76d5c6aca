"""Runs code that a model wrote. `sandbox.Sandbox` is the way in; nothing here knows about the server."""
