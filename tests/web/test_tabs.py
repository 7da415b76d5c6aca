"""A real Reflex state manager and event processor, with no socket: so each of their tabs is closed."""

import asyncio
import time
from types import SimpleNamespace

import pytest
import reflex as rx
from reflex.app import EventNamespace
from reflex.event import Event
from reflex.istate.manager.memory import StateManagerMemory
from reflex.istate.manager.token import BaseStateToken
from reflex.state import StateUpdate
from reflex_base.event.processor import BaseStateEventProcessor

from seed_agents.cli.logs import is_news
from seed_agents.state.identity import Identity
from seed_agents.web import tabs
from tests.support.raw_tab import event_name

started = asyncio.Queue()


@pytest.fixture(autouse=True)
def queue_for_this_loop(monkeypatch):
    monkeypatch.setitem(globals(), "started", asyncio.Queue())


class Lingering(rx.State):
    @rx.event(background=True, supersedes=True)
    async def watch(self):
        started.put_nowait(asyncio.current_task())
        await asyncio.Event().wait()

    @rx.event(background=True)
    async def work(self):
        started.put_nowait(asyncio.current_task())
        await asyncio.Event().wait()


async def test_closed_tabs_are_forgotten_and_their_watchers_stopped(monkeypatch):
    monkeypatch.setattr(tabs, "MOST_KEPT", 1)
    states = StateManagerMemory()
    now = time.monotonic()
    long_ago = now - tabs.KEPT_SECONDS - 1
    closed_at = {"older": now - 1, "recent": now, "watching": long_ago, "working": long_ago}
    for tab in ("open", "stranger", *closed_at):
        async with states.modify_state(BaseStateToken(ident=tab, cls=rx.State)) as root:
            root.router_data = {"pathname": "/"}
            (await root.get_state(Identity)).signed_in = tab != "stranger"

    async with BaseStateEventProcessor(graceful_shutdown_timeout=0).configure(state_manager=states) as events:
        sockets = SimpleNamespace(token_to_sid={"open": "1"})
        app = SimpleNamespace(state_manager=states, event_processor=events, event_namespace=sockets)
        await events.enqueue("watching", Event(name=event_name(Lingering.watch)))
        watcher = await started.get()
        await events.enqueue("working", Event(name=event_name(Lingering.work)))
        worker = await started.get()

        closed_at = tabs._sweep(app, closed_at)
        await asyncio.wait([watcher])
        tabs._sweep(app, closed_at)
        assert set(states.states) == {"open", "recent", "working"}
        assert not worker.done()
    await states.close()


async def test_in_a_host_app_only_our_handlers_are_stopped_or_waited_for():
    states, closed_at = StateManagerMemory(), {"tab": time.monotonic()}
    async with states.modify_state(BaseStateToken(ident="tab", cls=rx.State)) as root:
        root.router_data = {"pathname": "/"}
    async with BaseStateEventProcessor(graceful_shutdown_timeout=0).configure(state_manager=states) as events:
        watching = await events.enqueue("tab", Event(name=event_name(Lingering.watch)))
        await started.get()
        assert tabs.wind_down(events, closed_at, [], (f"{Identity.get_full_name()}.",)) == {"tab"}
        assert not watching.cancelled()
        assert tabs.wind_down(events, closed_at, [], (f"{Lingering.get_full_name()}.",)) == set()
        assert watching.cancelled()
    await states.close()


async def test_an_update_for_a_closed_tab_is_no_news_for_the_log(caplog):
    await EventNamespace("/_event", None).emit_update(StateUpdate(), "closed")
    assert [(record.name, is_news(record)) for record in caplog.records] == [("reflex.app", False)]
