from seed_agents.cli.develop import development_config

config = development_config()
