"""The one state layer. It signs every action, and turns what servers say into view models."""
