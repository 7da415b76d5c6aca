"""`/team "<task>"`: a run that takes a task through a team's stages, each a child run."""
