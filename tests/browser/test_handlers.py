"""Every event handler there is, called over a real socket as no page of ours would. No browser is needed."""

import asyncio
import inspect
import json
import pkgutil
import re
from collections import Counter
from contextlib import AsyncExitStack
from importlib import import_module
from itertools import zip_longest
from typing import Any, get_args, get_origin, get_type_hints

import pytest
import reflex as rx
from reflex.event import Event
from reflex_base.registry import RegistrationContext
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

import seed_agents.state
from seed_agents.accounts import shared_sign_ins
from seed_agents.state.session import SessionState
from seed_agents.web.handler_guard import LONGEST_ARGUMENT, HandlerGuard
from seed_agents.web.sockets import SIGNED_IN, SIGNED_OUT
from tests.support.raw_tab import ROOT, cookie_for, event_name, raw_tab

PUBLIC = {
    "State.hydrate",
    "State.hydrate_and_load",
    "State.set_is_hydrated",
    "OnLoadInternalState.on_load_internal",
    "OnLoadInternalState.set_is_hydrated",
    "UpdateVarsInternalState.update_vars_internal",
    "FrontendEventExceptionState.handle_frontend_exception",
    "Identity.load",
}
ASK_TO_DELETE = event_name(SessionState.ask_to_delete)


@pytest.fixture(scope="module")
def handlers():
    """The function behind each event's name."""
    import_module("seed_agents.apps.site")
    for module in pkgutil.walk_packages(seed_agents.state.__path__, "seed_agents.state."):
        import_module(module.name)
    found = {
        name: each.handler.fn
        for name, each in RegistrationContext.get().event_handlers.items()
        if each.states[0].__module__.startswith(("seed_agents.", "reflex.state"))
    }
    assert len(found) > 200
    return found


def arguments_of(function):
    if function.__name__ == "setvar":
        return {"var_name": str, "value": bool}
    hints = get_type_hints(function)
    return {name: hints[name] for name in list(inspect.signature(function).parameters)[1:]}


def example_of(hint):
    if hasattr(hint, "__required_keys__"):
        return {name: example_of(each) for name, each in get_type_hints(hint).items()}
    if type(None) in get_args(hint):
        return None
    examples = {str: "x", bool: True, int: 1, float: 1.5, dict: {}, list: []}
    return examples.get(get_origin(hint) or hint, next(iter(get_args(hint)), "x"))


def well_typed(function):
    return {name: example_of(hint) for name, hint in arguments_of(function).items()}


def badly_typed(function):
    good = well_typed(function)
    yield good | {"unexpected": 1}
    for name, hint in arguments_of(function).items():
        if hint is not Any:
            yield good | {name: "x" if isinstance(good[name], list) or good[name] is None else [{}]}
        if inspect.signature(function).parameters[name].annotation in (str, "str"):
            yield good | {name: "x" * (LONGEST_ARGUMENT + 1)}


def in_batches(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


async def test_without_a_sign_in_only_the_public_handlers_run(handlers, product, tmp_path, monkeypatch):
    monkeypatch.setenv("SEED_AGENTS_DATA_DIR", str(tmp_path))
    shared_sign_ins.cache_clear()
    state, guard = rx.State(_reflex_internal_init=True), HandlerGuard()
    passed = {
        function.__qualname__
        for name, function in handlers.items()
        if await guard.preprocess(None, state, Event(name=name, payload=well_typed(function))) is None
    }
    shared_sign_ins.cache_clear()
    assert passed == PUBLIC

    closed = [name for name, function in handlers.items() if function.__qualname__ not in PUBLIC]
    for names in in_batches(closed, SIGNED_OUT.burst - 4):
        async with raw_tab(product.url) as tab:
            before = await tab.snapshot()
            heard = len(tab.received)
            for name in names:
                await tab.send(name, well_typed(handlers[name]))
            assert await tab.snapshot() == before
            assert len(tab.received) == heard + 1


async def test_no_handler_gets_arguments_that_it_did_not_declare(handlers, product):
    checked = {name: function for name, function in handlers.items() if function.__name__ != "setvar"}
    each_handlers = [[(name, each) for each in badly_typed(function)] for name, function in checked.items()]
    # A handler is called once in a round, as a second call of some cancels the first.
    rounds = [list(filter(None, calls)) for calls in zip_longest(*each_handlers)]
    cookie, logged = await cookie_for(product.url), len(product.stderr)
    for batch in (batch for calls in rounds for batch in in_batches(calls, SIGNED_IN.burst - 4)):
        async with raw_tab(product.url, cookie) as tab:
            for name, payload in batch:
                await tab.send(name, payload)
            await tab.snapshot()
    log = product.stderr[logged:]
    refused = Counter(re.findall(r"Refused the arguments of (\S+):", log))
    assert Counter(handlers[name].__qualname__ for calls in rounds for name, _ in calls) == refused
    assert "Traceback" not in log


async def test_what_is_no_event_is_dropped_and_setvar_is_closed(product):
    logged = len(product.stderr)
    async with raw_tab(product.url, await cookie_for(product.url)) as tab:
        good = tab.event(ASK_TO_DELETE, {"asking": True})
        pages = [[], {"pathname": 7}, {"query": [1]}, {"asPath": {}}, {"asPath": "/" + "x" * 20_000}]
        odd = [None, "{", [], {}, good | {"name": "a.secret"}, good | {"name": []}, good | {"payload": [1]}]
        for data in (*odd, *(good | {"router_data": page} for page in pages)):
            await tab.emit(data)
        await tab.send(f"{ROOT}.setvar", {"var_name": "is_hydrated", "value": "odd"})
        assert '"asking_to_delete_rx_state_": false' in json.dumps(await tab.snapshot())
        assert not any('"odd"' in message for message in tab.received)
        await tab.emit(good)
        await tab.until('"asking_to_delete_rx_state_":true')
    assert product.stderr[logged:] == ""


async def test_a_tabs_token_is_useless_without_its_cookie(product):
    own, other = await cookie_for(product.url), await cookie_for(product.url)
    async with raw_tab(product.url, own, token="known") as tab:
        await tab.send(ASK_TO_DELETE, {"asking": True})
        await tab.until('"asking_to_delete_rx_state_":true')
    for cookie, finds_it in ((other, False), ("", False), (own, True)):
        async with raw_tab(product.url, cookie, token="known") as tab:
            assert ('"asking_to_delete_rx_state_": true' in json.dumps(await tab.snapshot())) == finds_it


@pytest.mark.parametrize("limits", [SIGNED_IN, SIGNED_OUT], ids=["signed in", "signed out"])
async def test_a_socket_is_closed_past_its_size_or_rate(product, limits):
    cookie = await cookie_for(product.url) if limits is SIGNED_IN else ""
    heavy = "x" * (limits.message_size - 100)

    async def code_after(*messages):
        async with raw_tab(product.url, cookie) as tab:
            with pytest.raises(ConnectionClosed):
                for message in messages:
                    await tab.emit(message)
                await tab.until("the end")
            return tab.socket.close_code

    assert await code_after(heavy + "x" * 100) == 1009
    assert await code_after(*[heavy] * 60) == 1008
    assert await code_after(*[None] * limits.burst * 10) == 1008


async def test_a_sign_in_has_a_limited_number_of_tabs(product):
    url = f"{product.url.replace('http', 'ws')}/_event/?EIO=4&transport=websocket"

    def socket(cookie):
        return connect(url, origin=product.url, additional_headers={"cookie": cookie}, proxy=None)

    cookie = await cookie_for(product.url)
    async with AsyncExitStack() as tabs:
        await asyncio.gather(*(tabs.enter_async_context(socket(cookie)) for _ in range(SIGNED_IN.tabs)))
        with pytest.raises(InvalidStatus, match="403"):
            await socket(cookie)
        await tabs.enter_async_context(socket(await cookie_for(product.url)))
