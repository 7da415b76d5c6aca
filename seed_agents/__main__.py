from seed_agents.cli import main

main()
