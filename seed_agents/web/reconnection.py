"""A tab that reconnects, to this process or from another, keeps its page as it is.

Reflex would answer with the state that it has, which in a new process is blank, and the page would be drawn
anew. Here the state first takes back what the browser carried (`state.carrying`), and updates are held back
until the page's watchers have filled in the rest. Then they go as one.

The browser is also told when a click's handler has ended, so that it knows which ones a lost connection took.
"""

import asyncio
import time
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import reflex as rx
from pydantic import BaseModel, ValidationError
from reflex.event import Event
from reflex.istate.manager.token import BaseStateToken
from reflex.state import BaseState, StateUpdate
from reflex_base.constants.state import FIELD_MARKER
from reflex_base.event.context import EventContext

from seed_agents.accounts import sealed
from seed_agents.state.carrying import AWAITED, CARRIED, CLICK_ID, ConnectionState, pack, reset, unpack
from seed_agents.state.identity import Identity, is_signed_in
from seed_agents_ui.reconnection import CLICK

LONGEST_HOLD_SECONDS = 10
"""After this, the page shows that its agents server does not answer."""
# A page's other watchers follow the same feeds as the awaited ones, and are only moments behind.
_QUIET_SECONDS = 0.15
_LONGEST_WAIT_FOR_QUIET = 1
_LONGEST_CLICK_ID = 64
_SETTLED_KEPT = 8
_HYDRATION = f"{rx.State.get_full_name()}.hydrate_and_load"
# Numbered patches cannot be merged. They add to what the page has, so they need not wait.
_PATCH = f"patch{FIELD_MARKER}"


class _Carried(BaseModel):
    stay: str
    states: dict[str, dict[str, str]]


@dataclass
class _Hold:
    task: asyncio.Task[None]
    delta: dict[str, dict[str, Any]] = field(default_factory=dict)
    changed_at: float = 0


class Reconnection(rx.Middleware):
    """Add it before `HandlerGuard`. A host app's own states are left alone."""

    def __init__(self, app: rx.App, *, in_host: bool = False) -> None:
        self._in_host = in_host
        namespace: Any = app.event_namespace
        self._app, self._namespace, self._emit = app, namespace, namespace.emit_update
        self._holds: dict[str, _Hold] = {}
        self._settling: set[asyncio.Task[None]] = set()
        namespace.emit_update = self._emit_or_hold

    async def preprocess(self, app: rx.App, state: BaseState, event: Event) -> None:
        await self._follow_click(state, event.payload.pop(CLICK, None))
        if event.name != _HYDRATION:
            return
        root: Any = state
        handed_back, tab = event.payload.pop("carried", None), root.router.session.client_token
        # A host's socket may be from another origin, which must learn nothing from our states.
        if self._in_host and not sealed.is_in(root.router.headers.cookie):
            return
        # Only a page that has just loaded sends `hashes`.
        if not (event.payload.get("hashes") or root.is_hydrated):
            # A moment of "not known" would take down the page, or the recovery words in its invitation.
            await (await root.get_state(Identity))._look_up()
        if earlier := self._holds.pop(tab, None):
            earlier.task.cancel()
        connection = await root.get_state(ConnectionState)
        stay = connection.stay
        connection.stay = stay or uuid4().hex
        if not ((stay or handed_back) and await is_signed_in(root)):
            return
        states = {each.get_full_name(): await root.get_state(each) for each in CARRIED}
        try:
            carried = _Carried.model_validate(handed_back)
        except ValidationError:
            # A page that was loaded again has lost its boxes, and the state lives on.
            await self._emit(await _packed(states), tab)
            return
        await self._begin_hold(root, tab)
        if not stay or carried.stay != stay:
            connection.stay = uuid4().hex
            for name, each in states.items():
                if resumed := await unpack(each, carried.states.get(name, {})):
                    await EventContext.get().enqueue(*Event.from_event_type(resumed))
        await self._emit_or_hold(await _packed(states), tab)

    async def _follow_click(self, root: BaseState, click: object) -> None:
        """Reflex gives each event a task, in which it runs the middleware and then the handler."""
        CLICK_ID.set("")
        if isinstance(click, str) and len(click) <= _LONGEST_CLICK_ID and await is_signed_in(root):
            CLICK_ID.set(click)
            tab = root.router.session.client_token
            task = asyncio.create_task(self._settle(tab, click, asyncio.current_task()))
            self._settling.add(task)
            task.add_done_callback(self._settling.discard)

    async def _settle(self, tab: str, click: str, handling: Any) -> None:
        await asyncio.wait([handling])
        if not handling.cancelled():
            async with self._app.modify_state(BaseStateToken(ident=tab, cls=rx.State)) as root:
                connection = await root.get_state(ConnectionState)
                connection.settled = [*connection.settled, click][-_SETTLED_KEPT:]

    async def _begin_hold(self, root: Any, tab: str) -> None:
        watchers = Event.from_event_type(self._app.get_load_events(root.router.url.path))
        watching = {each.name.rpartition(".")[0] for each in watchers}
        awaited = [each for each in AWAITED if each.get_full_name() in watching]
        for each in awaited:
            reset(await root.get_state(each), [AWAITED[each][0]])
        news = {ConnectionState.get_full_name(): {f"catching_up{FIELD_MARKER}": uuid4().hex}}
        await self._emit(StateUpdate(delta=news), tab)
        self._holds[tab] = _Hold(asyncio.create_task(self._release(tab, str(root.router.url), awaited)))

    async def _emit_or_hold(self, update: StateUpdate, token: str) -> None:
        if (hold := self._holds.get(token)) and update.delta:
            passing = {}
            for name, values in update.delta.items():
                if _PATCH in values or not name.rpartition(".")[2].startswith("seed_agents___"):
                    passing[name] = values
                else:
                    hold.delta.setdefault(name, {}).update(values)
                    hold.changed_at = time.monotonic()
            if not (passing or update.events):
                return
            update = replace(update, delta=passing)
        await self._emit(update, token)

    async def _release(self, tab: str, url: str, awaited: list[type[rx.State]]) -> None:
        token, deadline = BaseStateToken(ident=tab, cls=rx.State), time.monotonic() + LONGEST_HOLD_SECONDS
        while True:
            await asyncio.sleep(_QUIET_SECONDS / 3)
            # With the state locked, no update can overtake those that were held.
            async with self._app.state_manager.modify_state(token) as root:
                hold, now = self._holds[tab], time.monotonic()
                if is_loaded := all([AWAITED[each][1](await root.get_state(each)) for each in awaited]):
                    deadline = min(deadline, now + _LONGEST_WAIT_FOR_QUIET)
                is_ready = is_loaded and now - hold.changed_at > _QUIET_SECONDS
                if is_ready or now > deadline or str(root.router.url) != url:
                    del self._holds[tab]
                    if tab in self._namespace.token_to_sid:
                        await self._emit(StateUpdate(delta=hold.delta), tab)
                    return


async def _packed(states: dict[str, rx.State]) -> StateUpdate:
    return StateUpdate(delta={name: await pack(state) for name, state in states.items()})
