"""What Reflex takes from a tab, and how long it keeps a closed one. For our own site, not a host app.

Reflex offers no hook for either, so this file uses its private parts. Its version is pinned.
"""

import asyncio
import time
from contextlib import suppress
from typing import Annotated, Any

import reflex as rx
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from reflex_base.registry import RegistrationContext

from seed_agents.state.identity import Identity

KEPT_SECONDS = 300
"""A tab that comes back within this time finds its dialogs as it left them."""
MOST_KEPT = 200
_WATCHED_SECONDS = 10
_SWEEP_SECONDS = 1

_Address = Annotated[str, Field(max_length=16_384)]


class _Page(BaseModel):
    pathname: _Address = ""
    asPath: Annotated[_Address, Field(pattern="^/")] = "/"
    query: dict[str, _Address | list[_Address]] = {}
    """On the "not found" page, it also holds the parts of the path."""


class _Event(BaseModel):
    model_config = ConfigDict(strict=True)

    name: str
    payload: dict[str, Any] = {}
    router_data: _Page = _Page()


def manage_tabs(app: rx.App) -> None:
    namespace: Any = app.event_namespace
    enqueue = namespace.on_event

    async def on_event(sid: str, data: object = None, *_: object) -> None:
        # Reflex would log any other with a traceback and the whole payload, which can hold a secret.
        with suppress(ValidationError):
            event = _Event.model_validate(data)
            if event.name in RegistrationContext.get().event_handlers and sid in namespace.sid_to_token:
                await enqueue(sid, event.model_dump(exclude_unset=True))

    async def forget_closed_tabs() -> None:
        closed_at: dict[str, float] = {}
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            closed_at = _sweep(app, closed_at)

    namespace.on_event = on_event
    app.register_lifespan_task(forget_closed_tabs)


def _sweep(app: Any, closed_at: dict[str, float]) -> dict[str, float]:
    """Left alone, Reflex keeps a state for an hour, and for ever if a watcher that a click began runs on."""
    states, processor, now = app.state_manager, app.event_processor, time.monotonic()
    closed = [tab for tab in states.states if tab not in app.event_namespace.token_to_sid]
    closed_at = {tab: closed_at.get(tab, now) for tab in closed}
    signed_in = sorted(
        (tab for tab in closed if _was_signed_in(states.states[tab])), key=closed_at.__getitem__
    )
    kept = {tab for tab in signed_in[-MOST_KEPT:] if now - closed_at[tab] < KEPT_SECONDS}
    due = set(closed) - kept
    for (_, tab), watchers in list(processor._superseded.items()):
        if tab in due or now - closed_at.get(tab, now) > _WATCHED_SECONDS:
            for watcher in list(watchers.values()):
                watcher.cancel()
    # Other work, such as moving an agent, is left to finish. Task names are `kind|event|tab|id`.
    busy = {part for task in processor._tasks.values() for part in task.get_name().split("|")}
    for tab in due - busy:
        states._purge_token(states._token_expires_at[tab][1])
    return closed_at


def _was_signed_in(root: rx.State) -> bool:
    identity: Any = root.substates.get(Identity.get_name())
    return identity is not None and identity.signed_in
