"""Telegram, by long polling."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, Update, error
from telegram.request import HTTPXRequest

from seed_agents.net import ssl_context
from seed_agents.server.channels import link
from seed_agents.server.channels.link import Buttons, Link, Message, Pace, Press, Trouble

POLL_SECONDS = 25
_TOKEN_IN_URL = re.compile(r"/bot\d+(:|%3A)[\w-]+")
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


def _hide_token(record: logging.LogRecord) -> bool:
    record.msg, record.args = _TOKEN_IN_URL.sub("/bot…", record.getMessage()), None
    return True


# The token is part of every URL, and both libraries log URLs when asked for detail.
logging.getLogger("httpx").addFilter(_hide_token)
logging.getLogger("telegram").setLevel(logging.WARNING)


class Telegram(Link):
    @cached_property
    def _bot(self) -> Bot:
        sending, polling = (
            HTTPXRequest(read_timeout=20, httpx_kwargs={"verify": ssl_context()}) for _ in "12"
        )
        base_url = f"{self.settings.telegram_api_url}/bot"
        return Bot(self.secret.token, base_url, request=sending, get_updates_request=polling)

    @cached_property
    def _paces(self) -> dict[str, Pace]:
        """By chat, and under "" for the whole bot."""
        return {"": Pace(1 / 25)}

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except error.RetryAfter as refusal:
            wait = refusal.retry_after
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            raise Trouble(link.RATE_LIMITED, wait=seconds) from None
        except error.InvalidToken:
            raise Trouble(link.REJECTED) from None
        except error.Conflict:
            raise Trouble("Another program reads this bot's messages, or the bot has a webhook.") from None
        except error.ChatMigrated as moved:
            raise Trouble(f"The group has a new id. Bind {moved.new_chat_id}.", lasting=True) from None
        except (error.Forbidden, error.BadRequest):
            raise Trouble(link.NO_ACCESS, lasting=True) from None
        except error.TelegramError:
            raise Trouble(link.UNREACHABLE) from None

    async def listen(self) -> None:
        async with self._bot as bot:
            # Asking from an offset is what acknowledges the updates before it. The first poll does not
            # wait, so that a conflict shows before the binding is called connected.
            offset, seconds = None, 0
            while True:
                wanted = [Update.MESSAGE, Update.CALLBACK_QUERY]
                updates = await bot.get_updates(offset, timeout=seconds, allowed_updates=wanted)
                self.listener.up()
                for update in updates:
                    await self._take(update)
                # After a quiet week the ids start anew at random, and an old offset could discard updates.
                offset, seconds = updates[-1].update_id + 1 if updates else None, POLL_SECONDS

    async def _take(self, update: Update) -> None:
        if (query := update.callback_query) and query.message:
            press = Press(str(query.message.chat.id), str(query.from_user.id), query.data or "")
            answer = await self.listener.press(press)
            # A press that waited through a restart is too old to answer.
            with suppress(error.TelegramError):
                await query.answer(answer)
        elif (message := update.message) and (user := message.from_user) and not user.is_bot:
            text = message.text or message.caption or ""
            await self.listener.hear(
                Message(str(message.chat_id), str(message.id), str(user.id), user.full_name, text)
            )

    async def send(self, channel_id: str, text: str, buttons: Buttons, key: str) -> str:
        await self._wait_for_turn(channel_id)
        row = [InlineKeyboardButton(label, callback_data=data) for label, data in buttons.items()]
        markup = InlineKeyboardMarkup([row]) if row else None
        sent = await self._bot.send_message(
            channel_id, text, reply_markup=markup, link_preview_options=_NO_PREVIEW
        )
        return str(sent.id)

    async def replace(self, channel_id: str, message_id: str, text: str) -> None:
        await self._wait_for_turn(channel_id)
        await self._bot.edit_message_text(text, channel_id, int(message_id))

    async def show_typing(self, channel_id: str) -> None:
        await self._bot.send_chat_action(channel_id, "typing")

    async def _wait_for_turn(self, channel_id: str) -> None:
        # A group, whose id is negative, takes 20 messages a minute.
        await self._paces.setdefault(channel_id, Pace(3.5 if channel_id.startswith("-") else 1)).wait()
        await self._paces[""].wait()
