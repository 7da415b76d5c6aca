"""State bound to components. Both apps are made of these."""
