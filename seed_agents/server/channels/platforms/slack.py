"""Slack, in Socket Mode."""

import asyncio
import html
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from seed_agents.protocol.model import JsonMap
from seed_agents.server.channels import link
from seed_agents.server.channels.link import Buttons, Link, Message, Pace, Press, Trouble

CONNECT_SECONDS = 20
CHECK_SECONDS = 0.5
_FROM_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")
_BAD_TOKEN = {"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired"}
_BAD_TOKEN |= {"not_allowed_token_type"}
_TOO_FAST = {"ratelimited", "rate_limited"}
_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}

# It logs a traceback for each reconnection, with the socket's address, which holds a ticket.
logging.getLogger("slack_sdk").setLevel(logging.CRITICAL)


class Slack(Link):
    @cached_property
    def _web(self) -> AsyncWebClient:
        # Without its own retries, which would post twice after a dropped answer without our knowing.
        return AsyncWebClient(self.secret.token, f"{self.settings.slack_api_url}/", retry_handlers=[])

    @cached_property
    def _paces(self) -> dict[str, Pace]:
        return defaultdict(lambda: Pace(1))

    @cached_property
    def _unmarked(self) -> dict[str, str]:
        """The latest message in each channel, until it has been marked as being worked on."""
        return {}

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except SlackApiError as refusal:
            raise _trouble_with(refusal) from None
        except aiohttp.ClientError:
            raise Trouble(link.UNREACHABLE) from None

    async def listen(self) -> None:
        await self._web.auth_test()
        socket = SocketModeClient(self.secret.app_token, web_client=self._web, auto_reconnect_enabled=False)
        try:
            socket.socket_mode_request_listeners.append(self._take)
            # Asked for here because `connect` hides a refusal, and tries for ever.
            socket.wss_uri = await socket.issue_new_wss_url()
            await asyncio.wait_for(socket.connect(), CONNECT_SECONDS)
            self.listener.up()
            # It has no event for a socket that dies in silence. It does renew one that Slack retires.
            while await socket.is_connected():  # noqa: ASYNC110
                await asyncio.sleep(CHECK_SECONDS)
        finally:
            await socket.close()

    async def _take(self, socket: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        payload, answer = request.payload, None
        if request.type == "events_api":
            await self._hear(payload.get("event", {}))
        elif payload.get("type") == "block_actions" and "channel" in payload:
            data = payload["actions"][0].get("value", "")
            press = Press(payload["channel"]["id"], payload["user"]["id"], data)
            answer = {
                "channel": press.channel_id,
                "user": press.user_id,
                "text": await self.listener.press(press),
            }
        await socket.send_socket_mode_response({"envelope_id": request.envelope_id})
        if answer:
            with suppress(SlackApiError):
                await self._web.api_call("chat.postEphemeral", json=answer)

    async def _hear(self, event: JsonMap) -> None:
        if event.get("type") != "message" or event.get("bot_id") or event.get("subtype") not in _FROM_PEOPLE:
            return
        profile = event.get("user_profile", {})
        name = profile.get("display_name") or profile.get("real_name") or event["user"]
        self._unmarked[event["channel"]] = event["ts"]
        text = html.unescape(event.get("text", ""))
        await self.listener.hear(Message(event["channel"], event["ts"], event["user"], name, text))

    async def send(self, channel_id: str, text: str, buttons: Buttons, key: str) -> str:
        await self._paces[channel_id].wait()
        sent = await self._web.chat_postMessage(
            channel=channel_id,
            text=_inert(text),
            blocks=_with_buttons(text, buttons) if buttons else None,
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
        )
        return str(sent["ts"])

    async def replace(self, channel_id: str, message_id: str, text: str) -> None:
        await self._paces[channel_id].wait()
        await self._web.chat_update(
            channel=channel_id, ts=message_id, text=_inert(text), blocks=[], parse="none"
        )

    async def show_typing(self, channel_id: str) -> None:
        """An app cannot type in a channel, so it reacts to the message."""
        if timestamp := self._unmarked.pop(channel_id, None):
            await self._web.reactions_add(channel=channel_id, timestamp=timestamp, name="eyes")


def _inert(text: str) -> str:
    """Mentions and links are written in angle brackets."""
    return html.escape(text, quote=False)


def _with_buttons(text: str, buttons: Buttons) -> list[JsonMap]:
    elements = [
        {"type": "button", "text": {"type": "plain_text", "text": label}, "action_id": label, "value": data}
        for label, data in buttons.items()
    ]
    question = {"type": "section", "text": {"type": "plain_text", "text": _inert(text)}}
    return [question, {"type": "actions", "elements": elements}]


def _trouble_with(refusal: SlackApiError) -> Trouble:
    response = refusal.response
    # For a body that is not JSON, it holds aiohttp's response.
    status = getattr(response, "status_code", 500)
    code = response.get("error") if status == 200 else None
    if status == 429 or code in _TOO_FAST:
        return Trouble(link.RATE_LIMITED, wait=float(response.headers.get("Retry-After", 1)))
    if status != 200 or code in _PASSING:
        return Trouble(link.UNREACHABLE)
    if code in _BAD_TOKEN:
        return Trouble(link.REJECTED)
    if code == "missing_scope":
        return Trouble(
            "The Slack app lacks a scope. It needs chat:write and connections:write.", lasting=True
        )
    return Trouble(link.NO_ACCESS, lasting=True)
