"""What a tab takes along to another process, and what it waits for there. `web.reconnection` uses both.

Most vars are filled again by the page's watchers. Those that only the tab knows, such as which dialog is open
and on what, go to the browser a second time, sealed, whenever they change. Typing never leaves the browser.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar
from uuid import uuid4

import reflex as rx
from cachetools import TTLCache
from nacl.exceptions import CryptoError
from nacl.secret import Aead
from pydantic import TypeAdapter
from reflex.utils.format import json_dumps

from seed_agents.accounts import shared_sign_ins
from seed_agents.state.identity import headers_of
from seed_agents_ui.reconnection import LEFT_BEHIND, SEALED

LONGEST = 600_000
"""Of one var, as JSON."""

UNREADABLE = (CryptoError, ValueError)

_State = TypeVar("_State", bound=type[rx.State])

CARRIED: dict[type[rx.State], tuple[str, ...]] = {}
AWAITED: dict[type[rx.State], tuple[str, Callable[[Any], object]]] = {}
CLICK_ID = ContextVar("click_id", default="")
_ciphers = TTLCache[str, Aead](maxsize=1000, ttl=60)


class ConnectionState(rx.State):
    stay: rx.Field[str] = rx.field("")
    """Names this copy of the tab's state. A browser that knows another name has been elsewhere."""
    catching_up: rx.Field[str] = rx.field("")
    """Names the reconnection whose updates are being held back."""
    settled: rx.Field[list[str]] = rx.field(default_factory=list)
    """The ids of the last clicks whose handlers have ended."""


def request_id() -> str:
    """A `clientRequestId` that is the same when the browser repeats the click being handled."""
    return CLICK_ID.get() or str(uuid4())


def carries(*names: str) -> Callable[[_State], _State]:
    """The state's vars that move with the tab.

    Work in progress does not. The state may define `_moved_in`, to put right what such work left half done,
    and to return an event that takes it up again.
    """

    def declare(state: _State) -> _State:
        plain = state.get_delta

        def get_delta(self: Any) -> Any:
            delta = plain(self)
            if changed := self.dirty_vars.intersection(names):
                # Reflex awaits what it finds in a delta.
                sealing = {SEALED + name: _seal(self, name) for name in changed}
                delta.setdefault(self.get_full_name(), {}).update(sealing)
            return delta

        CARRIED[state], state.get_delta = names, get_delta
        return state

    return declare


def awaited(var: str, until: Callable[[Any], object]) -> Callable[[_State], _State]:
    """For a state whose `var` takes a page down, and its typing with it, while its watcher is loading.

    When a tab reconnects, `var` is reset, and the page stays as it is until `until(state)`.
    """

    def declare(state: _State) -> _State:
        AWAITED[state] = var, until
        return state

    return declare


async def pack(state: rx.State) -> dict[str, str]:
    return {SEALED + name: await _seal(state, name) for name in CARRIED[type(state)]}


async def unpack(state: rx.State, boxes: Mapping[str, str]) -> Any:
    """Takes all of the state's vars or, if any box does not open, none. May return an event to run."""
    names = CARRIED[type(state)]
    reset(state, names)
    try:
        values = {name: await _open(state, name, box) for name in names if (box := boxes.get(SEALED + name))}
    except UNREADABLE:
        return None
    for name, value in values.items():
        setattr(state, name, value)
    moved_in = getattr(state, "_moved_in", None)
    return moved_in() if values and moved_in else None


def reset(state: rx.State, names: Iterable[str]) -> None:
    for name in names:
        setattr(state, name, type(state).__fields__[name].default_value())


async def _seal(state: rx.State, name: str) -> str:
    text = json_dumps(state.get_value(name))
    if text == _default_of(type(state), name):
        return ""
    if len(text) > LONGEST or not (cipher := await _cipher_of(state)):
        return LEFT_BEHIND
    return box_of(text, cipher, type(state), name)


async def _open(state: rx.State, name: str, box: str) -> Any:
    if not (cipher := await _cipher_of(state)):
        raise CryptoError
    return value_in(box, cipher, type(state), name)


def box_of(text: str, cipher: Aead, state: type[rx.State], name: str) -> str:
    # A browser can send half of a surrogate pair.
    data = zlib.compress(text.encode(errors="replace"), 1)
    return b64encode(cipher.encrypt(data, _label(state, name))).decode()


def value_in(box: str, cipher: Aead, state: type[rx.State], name: str) -> Any:
    """Raises one of `UNREADABLE`."""
    text = zlib.decompress(cipher.decrypt(b64decode(box, validate=True), _label(state, name)))
    # Another version of the site may have sealed it.
    return _type_of(state, name).validate_json(text)


async def _cipher_of(state: rx.State) -> Aead | None:
    socket = state.router.session.session_id
    if socket not in _ciphers and (sign_in := await shared_sign_ins().find(headers_of(state))):
        _ciphers[socket] = Aead(sign_in.tab_key)
    return _ciphers.get(socket)


def _label(state: type[rx.State], name: str) -> bytes:
    return f"{state.get_name()}.{name}".encode()


@cache
def _default_of(state: type[rx.State], name: str) -> str:
    return json_dumps(state.__fields__[name].default_value())


@cache
def _type_of(state: type[rx.State], name: str) -> TypeAdapter[Any]:
    return TypeAdapter(state.__fields__[name].outer_type_)
