"""The compiled frontend: built once with bun, then served by Python alone."""
