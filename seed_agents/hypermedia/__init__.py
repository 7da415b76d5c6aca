"""Seed Hypermedia: the document format that prompts and rich messages use."""
