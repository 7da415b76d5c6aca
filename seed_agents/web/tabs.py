"""What Reflex takes from a tab, and how long it keeps a closed one. `shared_tabs` does this in a host app.

Reflex offers no hook for either, so this file uses its private parts. Its version is pinned.
"""

import asyncio
import time
from collections.abc import Iterable
from typing import Annotated, Any

import reflex as rx
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from reflex_base.registry import RegistrationContext

from seed_agents.state.identity import Identity

KEPT_SECONDS = 300
"""A tab that comes back within this time finds its dialogs as it left them."""
MOST_KEPT = 200
_WATCHED_SECONDS = 10
SWEEP_SECONDS = 1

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


def well_formed(data: object) -> dict[str, Any] | None:
    """Reflex would log any other event with a traceback and the whole payload, which can hold a secret."""
    try:
        event = _Event.model_validate(data)
    except ValidationError:
        return None
    is_known = event.name in RegistrationContext.get().event_handlers
    return event.model_dump(exclude_unset=True) if is_known else None


def manage_tabs(app: rx.App) -> None:
    namespace: Any = app.event_namespace
    enqueue = namespace.on_event

    async def on_event(sid: str, data: object = None, *_: object) -> None:
        if sid in namespace.sid_to_token and (event := well_formed(data)):
            await enqueue(sid, event)

    async def forget_closed_tabs() -> None:
        closed_at: dict[str, float] = {}
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            closed_at = _sweep(app, closed_at)

    namespace.on_event = on_event
    app.register_lifespan_task(forget_closed_tabs)


def wind_down(
    processor: Any, closed_at: dict[str, float], signed_in: Iterable[str], handlers: tuple[str, ...] = ("",)
) -> set[str]:
    """Stops the watchers of closed tabs, and returns the tabs to forget now.

    It touches, and waits for, only handlers whose names start with one of `handlers`.
    """
    now = time.monotonic()
    newest = sorted(signed_in, key=closed_at.__getitem__)[-MOST_KEPT:]
    due = closed_at.keys() - {tab for tab in newest if now - closed_at[tab] < KEPT_SECONDS}
    for (name, tab), watchers in list(processor._superseded.items()):
        if name.startswith(handlers) and (tab in due or now - closed_at.get(tab, now) > _WATCHED_SECONDS):
            for watcher in list(watchers.values()):
                watcher.cancel()
    # Other work, such as moving an agent, is left to finish. Task names are `kind|event|tab|id`.
    tasks = (task.get_name().partition("|")[2] for task in processor._tasks.values())
    return due - {part for name in tasks if name.startswith(handlers) for part in name.split("|")}


def _sweep(app: Any, closed_at: dict[str, float]) -> dict[str, float]:
    """Left alone, Reflex keeps a state for an hour, and for ever if a watcher that a click began runs on."""
    states, now = app.state_manager, time.monotonic()
    closed = [tab for tab in states.states if tab not in app.event_namespace.token_to_sid]
    closed_at = {tab: closed_at.get(tab, now) for tab in closed}
    signed_in = (tab for tab in closed if _was_signed_in(states.states[tab]))
    for tab in wind_down(app.event_processor, closed_at, signed_in):
        states._purge_token(states._token_expires_at[tab][1])
    return closed_at


def _was_signed_in(root: rx.State) -> bool:
    identity: Any = root.substates.get(Identity.get_name())
    return identity is not None and identity.signed_in
