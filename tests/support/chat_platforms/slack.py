"""Slack's Web API and Socket Mode. An envelope that was not acknowledged is sent again on the next socket."""

import html
import re
from uuid import uuid4

from aiohttp import web

from tests.support.chat_platforms.bot import RETRY_AFTER, Bot, Post, numbers


def _refusal(error, status=200, headers=None):
    return web.json_response({"ok": False, "error": error}, status=status, headers=headers)


def _timestamp():
    return f"1700000000.{next(numbers):06}"


def _buttons(blocks):
    return {each["text"]["text"]: each["value"] for block in blocks for each in block.get("elements", [])}


class SlackBot(Bot):
    platform, limit = "slack", 4000
    channel, other_channel, owner, member = "C0000000001", "C0000000002", "U0000000011", "U0000000012"

    def __init__(self, platforms):
        super().__init__(platforms)
        self.token = f"xoxb-secret-{self.number}"
        self._unacknowledged = {}
        self._socket = self._transport = None

    @property
    def credential(self):
        return super().credential | {"appToken": self.token.replace("xoxb", "xapp")}

    @staticmethod
    def routes(platforms):
        async def call(request):
            token, method = (
                request.headers["Authorization"].removeprefix("Bearer "),
                request.match_info["method"],
            )
            if not (bot := platforms.bots.get(token.replace("xapp", "xoxb"))):
                return _refusal("invalid_auth")
            if token.startswith("xapp") != (method == "apps.connections.open"):
                return _refusal("not_allowed_token_type")
            is_json = request.content_type == "application/json" and request.can_read_body
            result = bot._answer(request, method, await request.json() if is_json else {})
            return result if isinstance(result, web.Response) else web.json_response({"ok": True, **result})

        async def link(request):
            return await platforms.bots[request.query["ticket"]]._serve(request)

        return [web.post("/slack/{method}", call), web.get("/slack-socket", link)]

    def message(self, text, user, channel, from_bot):
        event = {"type": "message", "channel": channel, "user": user, "ts": _timestamp()}
        event |= {"text": html.escape(text, quote=False)} | ({"bot_id": "B1"} if from_bot else {})
        return {"type": "events_api", "payload": {"type": "event_callback", "event": event}}

    def button_press(self, post, data, user):
        where = {"channel": {"id": self.channel}, "user": {"id": user}, "message": {"ts": post.id}}
        action = {"type": "button", "value": data}
        return {"type": "interactive", "payload": {"type": "block_actions", "actions": [action], **where}}

    def deliver(self, envelope):
        async def send():
            self._unacknowledged[key] = envelope | {"envelope_id": key}
            if self._socket is not None and not self._socket.closed:
                await self._socket.send_json(self._unacknowledged[key])

        key = str(uuid4())
        self.platforms.run(send())

    def drop_connection(self):
        async def drop():
            self._socket = None
            self._transport.abort()

        self.platforms.run(drop())

    def retire_socket(self):
        """As Slack does every few hours."""
        self.platforms.run(self._socket.send_json({"type": "disconnect", "reason": "refresh_requested"}))

    async def _serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._socket, self._transport = socket, request.transport
        self.count("connections")
        for frame in [{"type": "hello"}, *self._unacknowledged.values()]:
            await socket.send_json(frame)
        async for frame in socket:
            self._unacknowledged.pop(frame.json()["envelope_id"], None)
        return socket

    def _answer(self, request, method, body):
        match method:
            case "apps.connections.open":
                return {"url": f"{self.platforms.url.replace('http', 'ws')}/slack-socket?ticket={self.token}"}
            case "chat.postMessage":
                return self._post(request, body)
            case "chat.update":
                self.edit_post(body["ts"], body["text"], _buttons(body["blocks"]))
            case "chat.postEphemeral":
                self.note(body["text"])
            case "reactions.add":
                self.count("typing")
            case "auth.test":
                pass
            case _:
                return _refusal("unknown_method")
        return {}

    def _post(self, request, body):
        text = html.unescape(body["text"])
        if (status := self.fault_for(request, text)) == 429:
            return _refusal("ratelimited", 429, {"Retry-After": str(RETRY_AFTER)})
        if status == 200:
            return _refusal("rate_limited")
        if status:
            return _refusal("service_unavailable", 503) if status >= 500 else _refusal("not_in_channel")
        pings = bool(re.search("<[!@]", body["text"]) or body.get("link_names"))
        return {"ts": self.add_post(Post(_timestamp(), text, _buttons(body.get("blocks", [])), pings)).id}
