"""The Triggers tab."""
