from seed_agents.web.frontend.config import reflex_config

config = reflex_config()
