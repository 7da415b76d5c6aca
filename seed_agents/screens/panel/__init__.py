"""The assistant panel: the same screens, in a column."""
