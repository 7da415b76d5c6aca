"""Projects, definitions, models and teams: who may be asked to work, and on which model."""
