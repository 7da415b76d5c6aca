"""`seed-agents chat`: a client for the terminal."""
