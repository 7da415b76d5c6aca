"""Discord's REST API and gateway, version 10. A resumed socket is sent the events that it missed."""

import json
import re

from aiohttp import web

from tests.support.chat_platforms.bot import RETRY_AFTER, Bot, Post, numbers

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 10, 11
MESSAGE_CONTENT = 1 << 15
BOT_ID = "900000000000000001"


def _json(body, status=200, **headers):
    # Exactly this type, with no charset, is what Discord sends and its clients look for.
    headers |= {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def _snowflake():
    return str(10**18 + next(numbers))


def _user(user_id, is_bot=False):
    return {
        "id": user_id,
        "username": f"person{user_id}",
        "discriminator": "0",
        "avatar": None,
        "bot": is_bot,
    }


def _message(message_id, channel_id, text, author):
    empty = {name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")}
    flags = {"tts": False, "mention_everyone": False, "pinned": False, "type": 0, "edited_timestamp": None}
    return {"id": message_id, "channel_id": channel_id, "content": text, "author": author, **empty, **flags}


def _buttons(body):
    return {
        each["label"]: each["custom_id"] for row in body.get("components") or [] for each in row["components"]
    }


class DiscordBot(Bot):
    platform, limit = "discord", 2000
    channel, other_channel = "700000000000000001", "700000000000000002"
    owner, member = "100000000000000011", "100000000000000012"

    def __init__(self, platforms):
        super().__init__(platforms)
        self.token = f"discord-secret.{self.number}"
        self.may_read_content = True
        self._events = []
        self._socket = self._transport = None

    @staticmethod
    def routes(platforms):
        async def gateway(request):
            socket = web.WebSocketResponse()
            await socket.prepare(request)
            await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})
            async for frame in socket:
                op, data = frame.json()["op"], frame.json()["d"]
                if op == HEARTBEAT:
                    await socket.send_json({"op": HEARTBEAT_ACK})
                elif op in (IDENTIFY, RESUME):
                    await platforms.bots[data["token"]]._greet(request, socket, op, data)
            return socket

        async def interaction(request):
            body = await request.json()
            bot = platforms.bots[request.match_info["token"]]
            bot.note(body["data"]["content"])
            return _json({"interaction": {"id": request.match_info["id"], "type": 3}})

        async def rest(request):
            if not (bot := platforms.bots.get(request.headers.get("Authorization", "").removeprefix("Bot "))):
                return _json({"message": "401: Unauthorized", "code": 0}, 401)
            body = await request.json() if request.can_read_body else {}
            return bot._answer(request, request.match_info["path"].split("/"), body)

        return [
            web.get("/discord-gateway", gateway),
            web.post("/discord/interactions/{id}/{token}/callback", interaction),
            web.route("*", "/discord/{path:.*}", rest),
        ]

    def message(self, text, user, channel, from_bot):
        return "MESSAGE_CREATE", _message(_snowflake(), channel, text, _user(user, from_bot))

    def button_press(self, post, data, user):
        return "INTERACTION_CREATE", {
            "id": _snowflake(),
            "application_id": BOT_ID,
            "type": 3,
            "token": self.token,
            "version": 1,
            "attachment_size_limit": 1,
            "channel": {"id": self.channel, "type": 1},
            "user": _user(user),
            "data": {"custom_id": data, "component_type": 2},
        }

    def deliver(self, event):
        self.platforms.run(self._dispatch(*event))

    def drop_connection(self):
        async def drop():
            self._socket = None
            self._transport.abort()

        self.platforms.run(drop())

    async def _dispatch(self, name, data):
        self._events.append({"op": DISPATCH, "t": name, "s": len(self._events) + 1, "d": data})
        if self._socket is not None:
            await self._socket.send_json(self._events[-1])

    async def _greet(self, request, socket, op, data):
        if op == IDENTIFY and data["intents"] & MESSAGE_CONTENT and not self.may_read_content:
            await socket.close(code=4014)
            return
        self._socket, self._transport = socket, request.transport
        self.count("connections")
        if op == RESUME:
            for event in self._events[data["seq"] :]:
                await socket.send_json(event)
            await self._dispatch("RESUMED", {})
        else:
            self._events = []
            ready = {"v": 10, "user": _user(BOT_ID, True), "guilds": [], "session_id": "session"}
            await self._dispatch("READY", ready | {"resume_gateway_url": self._gateway_url})

    @property
    def _gateway_url(self):
        return f"{self.platforms.url.replace('http', 'ws')}/discord-gateway"

    def _answer(self, request, path, body):
        match request.method, path:
            case "GET", ["users", "@me"]:
                return _json(_user(BOT_ID, True))
            case "GET", ["oauth2", "applications", "@me"]:
                about = {"id": BOT_ID, "name": "Bot", "description": "", "icon": None, "verify_key": ""}
                access = {"bot_public": False, "bot_require_code_grant": False, "owner": _user(self.owner)}
                return _json(about | access)
            case "GET", ["gateway"]:
                return _json({"url": self._gateway_url})
            case "POST", ["channels", _, "typing"]:
                self.count("typing")
                return web.Response(status=204)
            case "POST", ["channels", _, "messages"]:
                return self._create(request, body)
            case "PATCH", ["channels", channel, "messages", message_id]:
                self.edit_post(
                    message_id, body["content"], _buttons(body) if "components" in body else {"": ""}
                )
                return _json(_message(message_id, channel, body["content"], _user(BOT_ID, True)))
        return _json({"message": "404: Not Found", "code": 0}, 404)

    def _create(self, request, body):
        text = body["content"]
        if len(body.get("nonce", "")) > 25:
            self.objections.append("A nonce was too long.")
        if (status := self.fault_for(request, text)) == 429:
            refusal = {"message": "You are being rate limited.", "retry_after": RETRY_AFTER, "global": False}
            return _json(refusal, 429, **{"Retry-After": str(RETRY_AFTER)})
        if status:
            return _json({"message": "Missing Permissions", "code": 50013}, status)
        parsed = body.get("allowed_mentions", {"parse": ["everyone", "roles"]}).get("parse")
        pings = bool(parsed and re.search("@everyone|@here|<@&", text))
        post = self.add_post(Post(_snowflake(), text, _buttons(body), pings))
        return _json(_message(post.id, self.channel, text, _user(BOT_ID, True)))
