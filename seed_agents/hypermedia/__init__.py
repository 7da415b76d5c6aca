"""The Seed network: its documents and their markdown, signed blobs, and a site's API."""
