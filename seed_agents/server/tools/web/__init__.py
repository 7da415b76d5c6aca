"""The open web: fetching, reading pages and searching."""
