"""Stand-ins for Telegram, Discord, Slack and KakaoTalk, on one loopback port. Each test makes its own bot."""

import asyncio
import threading

from aiohttp import web

from tests.support.chat_platforms.discord import DiscordBot
from tests.support.chat_platforms.kakao import KakaoBot
from tests.support.chat_platforms.slack import SlackBot
from tests.support.chat_platforms.telegram import TelegramBot

BOTS = {bot.platform: bot for bot in (TelegramBot, DiscordBot, SlackBot, KakaoBot)}


class ChatPlatforms:
    def __init__(self):
        self.bots = {}
        """By token."""
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True, name="chat-platforms").start()
        self.run(self._start())
        self.server_settings = {f"{name}_api_url": f"{self.url}/{name}" for name in BOTS}

    def new_bot(self, platform):
        bot = BOTS[platform](self)
        self.bots[bot.token] = bot
        return bot

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self):
        self.run(self._runner.cleanup())

    async def _start(self):
        app = web.Application()
        for bot in BOTS.values():
            app.add_routes(bot.routes(self))
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
