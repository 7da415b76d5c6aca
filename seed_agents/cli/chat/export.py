"""`seed-agents export`: a chat on standard output."""

import asyncio
import sys

from seed_agents.cli.chat import choosing
from seed_agents.cli.chat.main import status_of
from seed_agents.cli.chat.screen import Screen
from seed_agents.cli.chat.turn import Exit
from seed_agents.client.export import Format, export_session
from seed_agents.protocol.approvals import visible
from seed_agents.protocol.ids import id_in_link


def print_chat(options: choosing.Options, form: Format) -> int:
    """Returns the exit status."""
    return status_of(lambda: asyncio.run(_print(options, form)), Screen())


async def _print(options: choosing.Options, form: Format) -> int:
    # A terminal would obey the escape sequences in a message.
    shown = visible if sys.stdout.isatty() else str
    async with choosing.client_for(options) as client:
        await choosing.health_of(client, options)
        exported = await export_session(client, id_in_link(options.session or ""), form)
        async for piece in exported.pieces:
            sys.stdout.buffer.write(shown(piece).encode())
    sys.stdout.buffer.flush()
    return Exit.DONE
