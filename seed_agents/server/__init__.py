"""The Seed Agents server. `app.create_app` is its ASGI factory."""
