"""The Seed network: `hm://`, `ipfs://` and `activity:`, and the callables that search it."""
