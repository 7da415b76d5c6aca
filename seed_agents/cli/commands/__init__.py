"""The commands, in the order that `--help` lists them."""

import typer

from seed_agents.cli.commands import chats, data, serving

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True, subcommand_metavar="[COMMAND]")(serving.everything)
app.command()(serving.server)
app.command()(serving.web)
app.command("link")(serving.print_link)
app.command()(data.backup)
app.command()(data.restore)
app.command()(data.move_to_postgres)
app.command()(chats.chat)
app.command()(chats.export)
