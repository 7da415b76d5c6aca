"""The examples of docs/components.md. Each is all that an app needs to write."""
