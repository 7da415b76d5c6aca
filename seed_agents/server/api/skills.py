"""`POST /agents/api/kakao/<binding>`: a KakaoTalk chatbot calls its skill."""

from contextlib import suppress
from hashlib import sha256
from hmac import compare_digest
from typing import Annotated
from uuid import uuid4

from pydantic import Field, ValidationError
from sqlalchemy import Row
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap, WireModel, describe
from seed_agents.protocol.signing import now_ms
from seed_agents.server.api.http import as_refusal, read_body
from seed_agents.server.channels import asking, intake, kakao
from seed_agents.server.channels.credentials import read_credentials
from seed_agents.server.channels.link import Message, Press
from seed_agents.server.server import Server
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store import bindings, chats
from seed_agents.server.store.database import Transaction

SECRET_HEADER = "X-Skill-Secret"
MAX_BODY_BYTES = 64 * 1024
WAIT_MS = 3500
"""Kakao gives up after 5 s, the network included."""
WAIT_BEFORE_CALLBACK_MS = 1000
NOT_FOR_YOU = "This bot does not answer you. Its owner can bind your user id: {}"


class _Party(WireModel):
    id: Annotated[str, Field(pattern=r"^[\w!-]{1,128}$")]


class _UserRequest(WireModel):
    utterance: str
    user: _Party
    callback_url: Annotated[str, Field(pattern=r"^[!-~]{0,2000}$")] = ""


class _Payload(WireModel):
    bot: _Party
    user_request: _UserRequest


async def answer(request: Request) -> Response:
    server: Server = request.state.server
    arrived, secret = now_ms(), request.headers.get(SECRET_HEADER, "").strip()
    try:
        binding = await server.db.read(
            _authorized, server.settings, str(request.path_params["binding"]), secret
        )
        asked = _parse(await read_body(request, "application/json", MAX_BODY_BYTES), binding)
        # Kakao gives a message no id, but both of these are new for each.
        delivery = request.headers.get("X-Request-Id") or asked.callback_url or str(uuid4())
        return JSONResponse(
            await _answer(server, binding, asked, sha256(delivery.encode()).hexdigest(), arrived)
        )
    except Exception as error:
        refusal = as_refusal(error)
        return JSONResponse({"error": refusal.message}, refusal.status)


def _authorized(tx: Transaction, settings: ServerSettings, binding_id: str, given: str) -> Row:
    if binding := bindings.find(tx, binding_id):
        with suppress(Refusal):
            secret = read_credentials(settings).secret(binding.account, binding.credential, "kakao")
            if compare_digest(secret.token.encode(), given.encode()):
                return binding
    raise Refusal(f"The {SECRET_HEADER} header is wrong, or the binding is gone.", 401)


def _parse(body: bytes, binding: Row) -> _UserRequest:
    try:
        payload = _Payload.model_validate_json(body)
    except ValidationError as error:
        raise Refusal(f"That is not a skill request. {describe(error)}") from None
    # A bot's development channel sends its id with a mark after it.
    if payload.bot.id.removesuffix("!") != binding.channel_id:
        raise Refusal("This address is bound to another bot.", 403)
    return payload.user_request


async def _answer(server: Server, binding: Row, asked: _UserRequest, key: str, arrived: int) -> JsonMap:
    if not intake.is_heard(binding, asked.user.id):
        return kakao.response([NOT_FOR_YOU.format(asked.user.id)])
    try:
        chat = await server.db.write(_take, binding, asked, key)
    except Refusal as refusal:
        return kakao.response([refusal.message])
    can_call_back = asked.callback_url.startswith(f"{server.settings.kakao_api_url}/")
    until = arrived + (WAIT_BEFORE_CALLBACK_MS if can_call_back else WAIT_MS)
    if not (found := chat and await kakao.await_answer(server.db, server.hub, chat.id, until)):
        return kakao.response([kakao.NOTHING_NEW])
    outlook, reply = found
    if can_call_back and not reply.ready:
        await server.db.write(
            kakao.set_callback, outlook.chat.id, asked.callback_url, arrived + kakao.CALLBACK_MS
        )
        return {"version": "2.0", "useCallback": True, "data": {"text": kakao.WORKING}}
    await server.db.write(kakao.note_sent, outlook, reply)
    return kakao.response(reply.texts, reply.buttons)


def _take(tx: Transaction, binding: Row, asked: _UserRequest, key: str) -> Row | None:
    text, user_id = asked.utterance.strip(), asked.user.id
    if asking.ANSWER.fullmatch(text):
        told = asking.answer(tx, binding.id, Press(binding.channel_id, user_id, text))
        if told in asking.REFUSALS:
            raise Refusal(told)
    elif text != kakao.MORE:
        intake.take(tx, binding.id, Message(binding.channel_id, key, user_id, "", text))
    if chat := chats.of(tx, binding.id, user_id):
        # What is waiting now goes in the answer to this message.
        kakao.set_callback(tx, chat.id)
    return chat
