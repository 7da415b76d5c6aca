"""The chat itself: one message and its answer, or a prompt until the person leaves."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from seed_agents.cli.chat import choosing
from seed_agents.cli.chat.choosing import Options
from seed_agents.cli.chat.screen import Screen, one_line, unescaped
from seed_agents.cli.chat.searching import SEARCH, show_hits
from seed_agents.cli.chat.turn import Exit, Turn
from seed_agents.cli.checks import LaunchError
from seed_agents.client import AgentsClient, SeedAgentsError
from seed_agents.client.completion import Offer, offers_in
from seed_agents.protocol import actions as a
from seed_agents.protocol import commands
from seed_agents.protocol.events import Message
from seed_agents.protocol.health import Health
from seed_agents.protocol.ids import id_in_link
from seed_agents.protocol.keyfile import text_of
from seed_agents.protocol.model import describe

MAX_PIPED_BYTES = 256 * 1024
"""Enough for the longest message in UTF-32. The server refuses what is still too long."""
BROKEN_PIPE = 141
_EVENTS_READ, _MESSAGES_SHOWN = 50, 6
_OWN_COMMANDS = {
    "/new": "Start another chat",
    "/search": "Find words in your chats",
    "/help": "List commands and keys",
    "/exit": "Leave",
}
_KEYS = "Enter sends, Alt+Enter starts a line, Tab completes, Ctrl-C stops a turn, Ctrl-D leaves."


def chat(message: str | None, options: Options) -> int:
    """Returns the exit status."""
    # A reply can hold any character, whatever the locale can show.
    sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportAttributeAccessIssue]
    screen = Screen()

    def run() -> int:
        text = _with_piped_text(message)
        return asyncio.run(_run(choosing.client_for(options), screen, text, options))

    return status_of(run, screen)


def status_of(run: Callable[[], int], screen: Screen) -> int:
    try:
        return run()
    except (LaunchError, SeedAgentsError) as error:
        screen.note(str(error), "error")
        return Exit.FAILED
    except ValidationError as error:
        screen.note(f"That cannot be sent ({describe(error)}).", "error")
        return Exit.FAILED
    except (KeyboardInterrupt, EOFError):
        return Exit.STOPPED
    except BrokenPipeError:
        # Python would fail again as it flushed stdout on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE


def _with_piped_text(message: str | None) -> str | None:
    """None if a person is there to type."""
    if message is None and sys.stdin.isatty():
        return None
    piped = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)
    if len(piped) > MAX_PIPED_BYTES:
        raise LaunchError("The message is larger than 64 KiB.")
    parts = (text_of(os.fsencode(message or "")), text_of(piped).replace("\r\n", "\n"))
    if "\0" in parts[1]:
        raise LaunchError("What was piped in is not text.")
    if not (text := "\n\n".join(part.strip("\n") for part in parts if part.strip())):
        raise LaunchError('There is nothing to send. Give a message, as in: seed-agents chat "Hello"')
    return text


async def _run(client: AgentsClient, screen: Screen, text: str | None, options: Options) -> int:
    async with client:
        health = await choosing.health_of(client, options)
        chat = _Chat(client, screen, health, await choosing.project_id(client, health, options.project))
        await chat.open(options)
        return await (chat.converse() if text is None else chat.send(text))


@dataclass
class _Chat:
    client: AgentsClient
    screen: Screen
    health: Health
    project_id: str | None
    agent_id: str | None = None
    session_id: str | None = None
    """A session is made only for a message that needs one."""

    async def open(self, options: Options) -> None:
        if options.agent is not None:
            self.agent_id = (await choosing.agent(self.client, self.health, options.agent)).id
        self.session_id = options.session and id_in_link(options.session)
        if options.latest or options.resume:
            recent = await choosing.recent_chats(self.client, self.agent_id, self.project_id)
            if options.resume and recent:
                from seed_agents.cli.chat.keyboard import choose_chat

                self.session_id = await choose_chat(recent)
            elif own := await choosing.first_of_own(self.client, recent):
                self.session_id = own.id
            else:
                raise LaunchError(
                    "There is no recent chat of yours to go on with. Start one with `seed-agents chat`."
                )
        if self.session_id:
            session = (await self.client.send(a.GetSession(session_id=self.session_id, limit=1))).session
            self.agent_id, self.project_id = session.agent_id, session.project_id

    async def send(self, text: str) -> Exit:
        if asked := SEARCH.fullmatch(text):
            await show_hits(self.client, self.health, self.screen, asked["query"])
            return Exit.DONE
        if self.session_id is None:
            if self._needs_no_chat(text):
                reply = await self.client.send(a.RunCommand(text=text, project_id=self.project_id))
                if not reply.ok:
                    raise LaunchError(unescaped(reply.text))
                self.screen.stream(reply.text)
                self.screen.end_answer()
                return Exit.DONE
            create = a.CreateSession(agent_id=await self._agent(), project_id=self.project_id)
            self.session_id = (await self.client.send(create)).session_id
        turn = self._turn(self.session_id)
        return await self._stoppable(turn, turn.say(text))

    async def converse(self) -> Exit:
        from seed_agents.cli.chat.keyboard import Keyboard

        keyboard = Keyboard()
        agent = (await self.client.send(a.GetAgent(agent_id=await self._agent()))).agent
        self.screen.note(
            f"{one_line(agent.definition.name)} on {self.client.address.name}. /help lists commands."
        )
        if self.session_id:
            await self._recall(self.session_id)
        with suppress(EOFError):
            while True:
                with suppress(SeedAgentsError):
                    own = Offer("^(?=/)", list(_OWN_COMMANDS.items()))
                    keyboard.offers = [own]
                    keyboard.offers = [*await offers_in(self.client, self.project_id), own]
                self.screen.note("")
                await self._take(await keyboard.message())
        if self.session_id:
            self.screen.note(f"To go on: seed-agents chat --session {self.session_id}")
        return Exit.DONE

    async def _take(self, text: str) -> None:
        match text.strip().lower():
            case "":
                pass
            case "/exit":
                raise EOFError
            case "/new":
                self.session_id = None
                self.screen.note("The next message starts a new chat.")
            case "/help":
                served = commands.COMMANDS if commands.COMMANDS_EXTENSION in self.health.extensions else ()
                listed = {each.usage: each.summary for each in served} | _OWN_COMMANDS
                self.screen.note("\n".join([*(f"{name:32}{what}" for name, what in listed.items()), _KEYS]))
            case _:
                try:
                    await self.send(text)
                except (LaunchError, SeedAgentsError) as error:
                    self.screen.note(str(error), "error")

    async def _recall(self, session_id: str) -> None:
        events = (await self.client.send(a.GetSession(session_id=session_id, limit=_EVENTS_READ))).events
        said = [
            (each.actor, each.event.content)
            for each in events
            if isinstance(each.event, Message)
            and each.event.content
            and (each.actor != "system" or each.command)
        ]
        for actor, text in said[-_MESSAGES_SHOWN:]:
            self.screen.note(f"\n› {text}" if actor == "user" else text)
        turn = self._turn(session_id)
        await self._stoppable(turn, turn.rejoin(events[-1].seq if events else 0))

    def _needs_no_chat(self, text: str) -> bool:
        is_served = commands.COMMANDS_EXTENSION in self.health.extensions and commands.is_command(text)
        return is_served and not commands.needs_a_chat(text)

    async def _agent(self) -> str:
        self.agent_id = self.agent_id or (await choosing.agent(self.client, self.health, None)).id
        return self.agent_id

    def _turn(self, session_id: str) -> Turn:
        return Turn(self.client, self.screen, session_id, can_ask=sys.stdin.isatty() and sys.stderr.isatty())

    async def _stoppable(self, turn: Turn, work: Awaitable[Exit]) -> Exit:
        """Ctrl-C stops the turn. If that is slow, a second one stops waiting for it."""
        loop, following = asyncio.get_running_loop(), asyncio.ensure_future(work)
        stopping: list[asyncio.Task[None]] = []

        def on_ctrl_c() -> None:
            if stopping or not turn.has_sent:
                following.cancel()
            else:
                stopping.append(asyncio.create_task(turn.stop()))

        usual = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(on_ctrl_c))
        try:
            await asyncio.wait([following])
            return Exit.STOPPED if following.cancelled() else following.result()
        finally:
            signal.signal(signal.SIGINT, usual)
            self.session_id = turn.session_id
            for task in stopping:
                task.cancel()
            await asyncio.gather(*stopping, return_exceptions=True)
