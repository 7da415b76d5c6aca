"""Discord, by its gateway. The library resumes a dropped socket, and waits out rate limits."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from seed_agents.server.channels import link
from seed_agents.server.channels.link import Buttons, Link, Listener, Message, Press, Trouble

_FROM_PEOPLE = (discord.MessageType.default, discord.MessageType.reply)
_BANNED_SECONDS = 60

# It logs a traceback for each reconnection. A binding's status says the same in a line.
logging.getLogger("discord").setLevel(logging.CRITICAL)


class _Client(discord.Client):
    def __init__(self, listener: Listener) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self._listener = listener

    async def on_connect(self) -> None:
        self._listener.up()

    on_resumed = on_connect

    async def on_disconnect(self) -> None:
        self._listener.down()

    async def on_message(self, message: discord.Message) -> None:
        author = message.author
        if not (author.bot or message.webhook_id) and message.type in _FROM_PEOPLE:
            ids = str(message.channel.id), str(message.id), str(author.id)
            await self._listener.hear(Message(*ids, author.display_name, message.content))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.component and interaction.data:
            data = interaction.data.get("custom_id", "")
            answer = await self._listener.press(
                Press(str(interaction.channel_id), str(interaction.user.id), data)
            )
            with suppress(discord.HTTPException):
                await interaction.response.send_message(answer, ephemeral=True)


class Discord(Link):
    @cached_property
    def _client(self) -> _Client:
        return _Client(self.listener)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except discord.LoginFailure:
            raise Trouble(link.REJECTED) from None
        except discord.PrivilegedIntentsRequired:
            raise Trouble("Turn on the bot's Message Content intent in Discord's developer portal.") from None
        except discord.HTTPException as refusal:
            if refusal.status == 429:
                wait = float(refusal.response.headers.get("Retry-After", _BANNED_SECONDS))
                raise Trouble(link.RATE_LIMITED, wait=wait) from None
            if refusal.status in (400, 403, 404):
                raise Trouble(link.NO_ACCESS, lasting=True) from None
            raise Trouble(link.REJECTED if refusal.status == 401 else link.UNREACHABLE) from None
        except (discord.DiscordException, aiohttp.ClientError):
            raise Trouble(link.UNREACHABLE) from None

    async def listen(self) -> None:
        # The library takes its addresses only as class attributes.
        Route.BASE = self.settings.discord_api_url
        async with self._client as client:
            await client.login(self.secret.token)
            gateway = await client.http.request(Route("GET", "/gateway"))
            DiscordWebSocket.DEFAULT_GATEWAY = URL(gateway["url"])
            await client.connect()

    async def send(self, channel_id: str, text: str, buttons: Buttons, key: str) -> str:
        view = discord.ui.View()
        for label, data in buttons.items():
            view.add_item(discord.ui.Button(label=label, custom_id=data))
        # Presses are read in `on_interaction`, which outlasts a restart, so the library need not keep it.
        view.stop()
        # Discord drops a message whose nonce it has just seen.
        sent = await self._channel(channel_id).send(text, view=view, nonce=key[-25:], suppress_embeds=True)
        return str(sent.id)

    async def replace(self, channel_id: str, message_id: str, text: str) -> None:
        await self._channel(channel_id).get_partial_message(int(message_id)).edit(content=text, view=None)

    async def show_typing(self, channel_id: str) -> None:
        await self._channel(channel_id).typing()

    def _channel(self, channel_id: str) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(int(channel_id))
