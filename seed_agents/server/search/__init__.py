"""Full-text search: terms, queries, snippets, and an index that follows the log."""
