"""What event handlers share. `web.handler_guard` has checked the sign-in and the arguments' types."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from typing import Annotated, Any
from urllib.parse import unquote

import reflex as rx
from pydantic import BaseModel, ConfigDict, ValidationError

from seed_agents.client import SeedAgentsError
from seed_agents.protocol.model import describe
from seed_agents.state import routes
from seed_agents.state.long_lists import LongList

PROBLEMS = (SeedAgentsError, ValidationError)
"""What a handler catches and shows. Anything else is a bug."""


LongText = Annotated[str, "long"]
"""An argument that may be a whole document. `web.handler_guard` refuses a long `str`."""


class Form(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, hide_input_in_errors=True)


def explain(problem: Exception) -> str:
    return describe(problem) if isinstance(problem, ValidationError) else str(problem)


async def publish(state: rx.State, other: type[rx.State] | None = None, /, **values: Any) -> None:
    """Sets vars from a background handler, on its own state or on the same tab's `other` one."""
    async with state:
        assign(await state.get_state(other) if other else state, **values)


def assign(state: rx.State, /, **values: Any) -> None:
    """Skips the vars that are unchanged, as Reflex would send them again."""
    for name, value in values.items():
        if isinstance(value, LongList):
            assign(state, **value.vars_in(state, name))
        elif state.get_value(name) != value:
            setattr(state, name, value)


@asynccontextmanager
async def reporting(state: rx.State, problem_var: str = "problem") -> AsyncGenerator[None]:
    """Ends its body at a problem, and shows that in the var."""
    await publish(state, **{problem_var: ""})
    try:
        yield
    except PROBLEMS as error:
        await publish(state, **{problem_var: explain(error)})


def route_id(state: rx.State) -> str:
    """The id at the end of the page's path."""
    return unquote(state.router.url.path.rstrip("/").rpartition("/")[2])


def route_is(state: rx.State, route: str) -> bool:
    return state.router.url.path.rstrip("/") == route


def route_query(state: rx.State, name: str) -> str:
    return state.router.url.query_parameters.get(name, "")


def route_server(state: rx.State) -> str:
    return route_query(state, "url" if route_is(state, routes.SERVER) else "server")
