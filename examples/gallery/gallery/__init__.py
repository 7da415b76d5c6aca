"""Every public component of `seed_agents_ui`, in each of its states."""
