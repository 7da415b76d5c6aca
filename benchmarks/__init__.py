"""Measurements of the product, and of peers that do the same job. See docs/performance.md."""
