"""The site's limits and its sweep of closed tabs, for our part of a host app.

A connection counts as a tab of ours from its first event that loads one of our pages or calls one of our
handlers. No socket is closed and no state is purged, since those are the host's too.
"""

import asyncio
import json
import logging
import re
import time
from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.istate.manager.token import BaseStateToken
from reflex.state import BaseState, OnLoadInternalState

from seed_agents.web import tabs
from seed_agents.web.mounted import Territory
from seed_agents.web.sockets import Seat, Seats

logger = logging.getLogger(__name__)


@dataclass
class _Connection:
    sign_in_id: str
    visitor: str
    seat: Seat | None = None
    was_refused: bool = False


@dataclass(frozen=True)
class _Closed:
    at: float
    sid: str
    was_signed_in: bool


class SharedTabs:
    def __init__(self, app: rx.App, ours: Territory) -> None:
        self._app, self._ours, self._seats = app, ours, Seats()
        self._states = [
            state for state in rx.State.get_substates() if state.__module__.startswith("seed_agents.")
        ]
        self.handler_prefixes = tuple(f"{state.get_full_name()}." for state in self._states)
        self._page_loaders = (
            f"{rx.State.get_full_name()}.hydrate_and_load",
            f"{OnLoadInternalState.get_full_name()}.on_load_internal",
        )
        self._connections: dict[str, _Connection] = {}
        self._closed: dict[str, _Closed] = {}
        self._namespace: Any = app.event_namespace
        self._enqueue, self._disconnect = self._namespace.on_event, self._namespace.on_disconnect
        self._namespace.on_event, self._namespace.on_disconnect = self._on_event, self._on_disconnect

        async def forget_closed_agents_tabs() -> None:
            while True:
                await asyncio.sleep(tabs.SWEEP_SECONDS)
                try:
                    await self._sweep()
                except Exception:
                    logger.exception("Closed tabs could not be cleared.")

        app.register_lifespan_task(forget_closed_agents_tabs)

    def admit(self, sid: str, sign_in_id: str, visitor: str, first_event: object) -> bool:
        """False for a page of ours that has to wait for room. After True, `leave` must follow."""
        connection = _Connection(sign_in_id, visitor)
        if self._is_ours(first_event) and not self._seat_of(connection):
            return False
        self._connections[sid] = connection
        return True

    def leave(self, sid: str) -> None:
        if (connection := self._connections.pop(sid, None)) and connection.seat:
            self._seats.give_back(connection.seat)
            if tab := self._namespace.sid_to_token.get(sid):
                self._closed[tab] = _Closed(time.monotonic(), sid, bool(connection.sign_in_id))

    async def clear(self, root: BaseState) -> None:
        for kind in self._states:
            state = await root.get_state(kind)
            state.reset()
            # Or the defaults would be sent, and would replace what the browser keeps in its storage.
            state._clean()

    def _on_disconnect(self, sid: str, *_: object) -> object:
        self.leave(sid)
        return self._disconnect(sid)

    async def _on_event(self, sid: str, data: object = None, *_: object) -> None:
        if self._is_ours(data):
            if not (self._is_within_limits(sid, data) and (data := tabs.well_formed(data))):
                return
            self._closed.pop(self._namespace.sid_to_token.get(sid), None)
        await self._enqueue(sid, data)

    def _is_ours(self, data: object) -> bool:
        match data:
            case {"name": str(name)} if name.startswith(self.handler_prefixes):
                return True
            case {"name": name, "router_data": {"asPath": str(address)}} if name in self._page_loaders:
                return self._ours.has(re.split("[?#]", address, maxsplit=1)[0])
            case {"name": name}:
                # With no address, it loads whichever page the tab was last on.
                return name in self._page_loaders
        # Reflex would parse a text, and no page sends one.
        return isinstance(data, str)

    def _seat_of(self, connection: _Connection) -> Seat | None:
        connection.seat = connection.seat or self._seats.take(connection.sign_in_id, connection.visitor)
        return connection.seat

    def _is_within_limits(self, sid: str, event: object) -> bool:
        if not (connection := self._connections.get(sid)) or not (seat := self._seat_of(connection)):
            return False
        refusal = seat.refusal(len(json.dumps(event, ensure_ascii=False, default=str)))
        if refusal and not connection.was_refused:
            connection.was_refused = True
            logger.warning("Dropped a tab's event. %s", refusal[1])
        return not refusal

    async def _sweep(self) -> None:
        closed = dict(self._closed)
        closed_at = {tab: each.at for tab, each in closed.items()}
        signed_in = (tab for tab, each in closed.items() if each.was_signed_in)
        for tab in tabs.wind_down(self._app.event_processor, closed_at, signed_in, self.handler_prefixes):
            async with self._app.state_manager.modify_state(BaseStateToken(ident=tab, cls=rx.State)) as root:
                if self._closed.get(tab) is not closed[tab]:
                    continue
                del self._closed[tab]
                # With Redis, it may have come back to our page through another process.
                if root.router.session.session_id == closed[tab].sid or not self._ours.has(
                    root.router.url.path
                ):
                    await self.clear(root)
