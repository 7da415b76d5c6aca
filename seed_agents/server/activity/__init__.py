"""Following the activity feed of this server's Seed site, for triggers and waiting scripts."""
