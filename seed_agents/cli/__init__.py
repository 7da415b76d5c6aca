"""The `seed-agents` command."""


def main() -> None:
    # Imported here because each child process imports this package too, and needs no option parser.
    from seed_agents.cli.commands import app

    app(prog_name="seed-agents")
