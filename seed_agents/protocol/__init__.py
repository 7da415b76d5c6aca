"""The Seed Agents wire: its models, encoding and signatures. Nothing here does I/O."""
