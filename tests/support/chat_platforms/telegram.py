"""The Bot API: long polling, in which an offset confirms the updates before it."""

import asyncio
import json
from contextlib import suppress
from itertools import count

from aiohttp import web

from tests.support.chat_platforms.bot import RETRY_AFTER, Bot, Post, numbers


def _refusal(status):
    body = {"ok": False, "error_code": status, "description": f"Error {status}"}
    if status == 429:
        body["parameters"] = {"retry_after": RETRY_AFTER}
    return web.json_response(body, status=status)


def _user(user_id, is_bot=False):
    return {"id": int(user_id), "is_bot": is_bot, "first_name": f"Person {user_id}"}


def _message(message_id, chat_id, text):
    chat = {"id": int(chat_id), "type": "private"}
    return {"message_id": int(message_id), "date": 1, "chat": chat, "text": text}


def _buttons(form):
    rows = json.loads(form.get("reply_markup", "{}")).get("inline_keyboard", [])
    return {button["text"]: button["callback_data"] for row in rows for button in row}


class TelegramBot(Bot):
    platform, limit = "telegram", 4096
    channel, other_channel, owner, member = "7001", "7002", "11", "12"

    def __init__(self, platforms):
        super().__init__(platforms)
        self.token = f"{self.number}:telegram-secret"
        self.updates = []
        self._update_ids = count(1000)
        self._arrived = asyncio.Event()
        self._poll = None

    @staticmethod
    def routes(platforms):
        async def call(request):
            if not (bot := platforms.bots.get(request.match_info["token"])):
                return _refusal(401)
            result = await bot._answer(request, request.match_info["method"], await request.post())
            return (
                result
                if isinstance(result, web.Response)
                else web.json_response({"ok": True, "result": result})
            )

        return [web.post("/telegram/bot{token}/{method}", call)]

    def message(self, text, user, channel, from_bot):
        message = _message(next(numbers), channel, text) | {"from": _user(user, from_bot)}
        return {"message": message}

    def button_press(self, post, data, user):
        message = _message(post.id, self.channel, post.text)
        query = {"id": str(next(numbers)), "from": _user(user), "chat_instance": "1", "data": data}
        return {"callback_query": query | {"message": message}}

    def deliver(self, update):
        async def add():
            self.updates.append(update | {"update_id": next(self._update_ids)})
            self._arrived.set()

        self.platforms.run(add())

    def stay_quiet_for_a_week(self):
        """The open poll ends empty, and the next update's id has nothing to do with the last."""

        async def end_poll():
            self._poll = None
            self._arrived.set()

        self.until(lambda: self._poll)
        self.platforms.run(end_poll())
        self.until(lambda: self._poll)
        self._update_ids = count(1)

    def drop_connection(self):
        async def drop():
            self._poll.abort()

        self.until(lambda: self._poll)
        self.platforms.run(drop())

    async def _answer(self, request, method, form):
        match method:
            case "getMe":
                self.count("connections")
                return _user(self.number, True) | {"username": "a_bot"}
            case "getUpdates":
                return await self._updates(request, int(form.get("offset", 0)), float(form.get("timeout", 0)))
            case "sendMessage":
                if "parse_mode" in form or any(len(data.encode()) > 64 for data in _buttons(form).values()):
                    self.objections.append("A message had markup, or a button with too much data.")
                if status := self.fault_for(request, form["text"]):
                    return _refusal(status)
                post = self.add_post(Post(str(next(numbers)), form["text"], _buttons(form)))
                return _message(post.id, form["chat_id"], post.text)
            case "editMessageText":
                post = self.edit_post(form["message_id"], form["text"], _buttons(form))
                return _message(post.id, form["chat_id"], post.text)
            case "answerCallbackQuery":
                self.note(form["text"])
            case "sendChatAction":
                self.count("typing")
            case _:
                return _refusal(404)
        return True

    async def _updates(self, request, offset, seconds):
        self.updates = [update for update in self.updates if update["update_id"] >= offset]
        if seconds and not self.updates:
            self._arrived.clear()
            self._poll = request.transport
            self.changed()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), seconds)
            self._poll = None
        return [update for update in self.updates if update["update_id"] >= offset][:100]
