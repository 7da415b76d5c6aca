"""The Agent Servers settings, and the offer to add a server that a link names."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

import reflex as rx
from reflex.event import EventType
from reflex.state import OnLoadInternalState

from seed_agents.accounts import SignIn
from seed_agents.client import ServerAddress, Unreachable
from seed_agents.client.pasted import pasted_address
from seed_agents.state.carrying import carries
from seed_agents.state.connections import known_servers, server_at
from seed_agents.state.handlers import PROBLEMS, Form, explain, publish, reporting, route_server
from seed_agents.state.hub import each_change
from seed_agents.state.identity import current_sign_in, while_signed_in
from seed_agents.state.server_list import add_server, list_changes, make_default, remove_server


class _Submitted(Form):
    address: str


@carries("added")
class ServersState(rx.State):
    unlisted: rx.Field[str] = rx.field("")
    """The server that this page's link names, if it is not one of the account's."""
    checking: rx.Field[bool] = rx.field(False)
    problem: rx.Field[str] = rx.field("")
    down: rx.Field[str] = rx.field("")
    """The address that just failed its check, and can be added all the same."""
    added: rx.Field[int] = rx.field(0)

    @rx.event(background=True)
    async def watch(self) -> EventType[()] | None:
        """Starts the page's other watchers again once its server is added or removed."""
        shown = None
        with suppress(*PROBLEMS):
            if named := route_server(self):
                address, sign_in = ServerAddress.parse(named), await current_sign_in(self)
                changes = each_change(list_changes(sign_in.account_id), pause=0)
                async with while_signed_in(sign_in), aclosing(changes):
                    async for _ in changes:
                        unlisted = "" if server_at(address, await known_servers(sign_in)) else address.url
                        if shown is None:
                            await publish(self, unlisted=(shown := unlisted), problem="", down="")
                        elif shown != unlisted:
                            return OnLoadInternalState.on_load_internal
        return await publish(self, unlisted="", problem="", down="")

    @rx.event(background=True)
    async def add(self, fields: dict[str, Any]) -> None:
        await self._add(lambda: pasted_address(_Submitted.model_validate(fields).address))

    @rx.event(background=True)
    async def add_linked(self) -> None:
        await self._add(lambda: ServerAddress.parse(self.unlisted))

    @rx.event(background=True)
    async def add_anyway(self) -> None:
        url = self.down
        await self._add(lambda: ServerAddress.parse(url), even_if_down=True)

    @rx.event(background=True)
    async def remove(self, url: str) -> None:
        await self._change(remove_server, url)

    @rx.event(background=True)
    async def make_default(self, url: str) -> None:
        await self._change(make_default, url)

    async def _add(self, read: Callable[[], ServerAddress], *, even_if_down: bool = False) -> None:
        await publish(self, checking=True, problem="", down="")
        try:
            address = read()
            try:
                await add_server(await current_sign_in(self), address, even_if_down=even_if_down)
            except Unreachable:
                await publish(self, down=address.url)
                raise
            await publish(self, added=self.added + 1)
        except PROBLEMS as error:
            await publish(self, problem=explain(error))
        finally:
            await publish(self, checking=False)

    async def _change(self, change: Callable[[SignIn, str], Awaitable[None]], url: str) -> None:
        await publish(self, down="")
        async with reporting(self):
            await change(await current_sign_in(self), url)
