"""What runs in a script's own process. It imports nothing from the rest of the package."""
