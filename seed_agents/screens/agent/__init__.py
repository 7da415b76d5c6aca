"""An agent's page: its frame, and a module for each tab."""
