"""No event reaches one of our handlers without a sign-in and arguments of the types that it declares.

A browser can call every public method of every state, with anything. What a sign-in may then do is for the
agents server to say.
"""

import inspect
import logging
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NotRequired, get_type_hints

import reflex as rx
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from reflex.event import Event
from reflex.state import BaseState, StateUpdate
from reflex_base.registry import RegistrationContext
from reflex_base.utils.form import form_data_as_dict
from typing_extensions import TypedDict

from seed_agents.state.identity import is_signed_in

PUBLIC = frozenset(
    {
        "State.hydrate",
        "State.hydrate_and_load",
        "State.set_is_hydrated",
        "OnLoadInternalState.on_load_internal",
        "OnLoadInternalState.set_is_hydrated",
        "UpdateVarsInternalState.update_vars_internal",
        "FrontendEventExceptionState.handle_frontend_exception",
        "Identity.load",
    }
)
"""All that it takes to show the invitation to sign in."""
LONGEST_ARGUMENT = 16_384
"""Of a plain `str`. A `LongText` or a form can fill the socket's message."""

# Reflex gives each state this one, which calls any `set_…` handler past the checks on its arguments.
_CLOSED = "EventHandlerSetVar.setvar"
_OUR_PACKAGES = ("reflex", "reflex_base", "seed_agents")
_DROPPED = StateUpdate()


class HandlerGuard(rx.Middleware):
    """Add it to the app that has our pages. A host app's own states are left alone."""

    async def preprocess(self, app: rx.App, state: BaseState, event: Event) -> StateUpdate | None:
        registered = RegistrationContext.get().event_handlers[event.name]
        owner, function = registered.states[0].__module__, registered.handler.fn
        # A host may attach handlers of its own to Reflex's root state.
        is_built_in = owner == "reflex.state" and function.__module__.partition(".")[0] in _OUR_PACKAGES
        if not owner.startswith("seed_agents.") and not is_built_in:
            return None
        name = function.__qualname__
        if name == _CLOSED or not (name in PUBLIC or await is_signed_in(state)):
            return _DROPPED
        try:
            payload = {key: form_data_as_dict(value) for key, value in event.payload.items()}
            _arguments_of(function).validate_python(payload)
        except (ValueError, TypeError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else "Not a form"
            logging.getLogger(__name__).warning("Refused the arguments of %s: %s", name, cause)
            return _DROPPED
        return None


@cache
def _arguments_of(function: Callable[..., Any]) -> TypeAdapter[Any]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
        hint = Annotated[str, Field(max_length=LONGEST_ARGUMENT)] if hints[name] is str else hints[name]
        fields[name] = hint if parameter.default is parameter.empty else NotRequired[hint]
    arguments: Any = TypedDict("arguments", fields)  # pyright: ignore[reportArgumentType]
    arguments.__pydantic_config__ = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    return TypeAdapter(arguments)
