"""The backend for `upload_url`: each file is handed to a state of the tab that sent it."""

import re
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Any, TypeVar, cast

import reflex as rx
from reflex.config import get_config
from reflex.constants import Dirs
from reflex.istate.manager.token import BaseStateToken
from reflex.utils.imports import ImportVar
from reflex.vars import VarData
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from seed_agents_ui.composing import Attached

T = TypeVar("T")

_NO_FILE = '"none"'
_UNSAFE_PATH = re.compile(r"(^|/)\.{0,2}(/|$)|[\\\x00-\x1f\x7f-\x9f]|^[A-Za-z]:")
# Under `reflex run` the backend has a port of its own.
_BACKEND = rx.Var(
    "getBackendURL(env.PING).origin",
    _var_data=VarData(
        imports={f"$/{Dirs.STATE_PATH}": "getBackendURL", "$/env.json": ImportVar("env", is_default=True)}
    ),
).to(str)


class UploadRefused(Exception):
    """Raise it to turn a file away. The person sees the reason beside the file."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


class _Uploads(rx.State, mixin=True):
    @classmethod
    def upload_url(cls) -> rx.Var[str]:
        """For the prop of that name. It is empty until the tab has connected."""
        tab = rx.State.router.session.client_token
        return rx.cond(tab, f"{_BACKEND}{_path_of(cls)}?tab={tab}", "")

    @classmethod
    def serve_uploads(cls, app: rx.App, *, max_bytes: int = 10 << 20) -> None:
        """Adds the route behind `upload_url`. A file is held in memory, so `max_bytes` bounds it."""

        async def answer(request: Request) -> Response:
            tab, sockets = request.query_params.get("tab", ""), app.event_namespace
            try:
                if not (sockets and await sockets._token_manager.is_token_connected(tab)):
                    raise UploadRefused("This page has lost its connection. Try again shortly.", 403)
                content = await _content_of(request, max_bytes)
                async with app.modify_state(BaseStateToken(ident=tab, cls=cls)) as root:
                    return await (await root.get_state(cls))._answer(request, content)
            except UploadRefused as refusal:
                return PlainTextResponse(str(refusal), refusal.status)

        assert app._api
        app._api.add_route(_path_of(cls), answer, methods=["HEAD", "POST"])

    async def _answer(self, request: Request, content: bytes) -> Response:
        raise NotImplementedError


class Attachments(_Uploads, mixin=True):
    """For a `composer`. Define `_attach`, plain or async."""

    def _attach(self, name: str, content: bytes) -> str | Awaitable[str]:
        """Keeps the file. The id that it returns comes back among the message's `attachments`."""
        raise NotImplementedError

    async def _answer(self, request: Request, content: bytes) -> Response:
        if request.method != "POST":
            return Response(status_code=405)
        name = _safe(request.query_params.get("name", "").rpartition("/")[2])
        return JSONResponse(Attached(id=await _result(self._attach, name, content), session_id=""))


class MemoryUploads(_Uploads, mixin=True):
    """For a `memory_browser`. Define `_holds` and `_store`, plain or async."""

    def _holds(self, path: str) -> bool | Awaitable[bool]:
        """If it does, the person is asked before the file is replaced."""
        raise NotImplementedError

    def _store(self, path: str, content: bytes) -> Awaitable[None] | None:
        raise NotImplementedError

    async def _answer(self, request: Request, content: bytes) -> Response:
        path = _safe(request.query_params.get("path", ""))
        is_held = await _result(self._holds, path)
        if request.method == "HEAD":
            headers = {"etag": '"held"', "access-control-expose-headers": "etag", "cache-control": "no-store"}
            return Response(status_code=204 if is_held else 404, headers=headers)
        if is_held and request.query_params.get("version") == _NO_FILE:
            raise UploadRefused("A file of this name has just been added.", 412)
        await _result(self._store, path, content)
        return Response(status_code=204)


def _path_of(state: type[rx.State]) -> str:
    return get_config().prepend_backend_path(f"/_uploads/{state.get_name()}")


async def _content_of(request: Request, max_bytes: int) -> bytes:
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > max_bytes:
                raise UploadRefused(f"A file can have at most {max_bytes:,} bytes.", 413)
    except ClientDisconnect:
        raise UploadRefused("The upload broke off.") from None
    return bytes(content)


def _safe(path: str) -> str:
    """So that it can be joined to a folder."""
    if _UNSAFE_PATH.search(path):
        raise UploadRefused("A name cannot be empty, . or .., or hold a drive, \\ or a control character.")
    return path


async def _result(hook: Callable[..., T | Awaitable[T]], *arguments: Any) -> T:
    result = hook(*arguments)
    return await result if isawaitable(result) else cast(T, result)
