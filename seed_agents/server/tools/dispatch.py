"""Carries out a call to a verb or a callable, whether a model, a script or a person made it."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sqlalchemy.exc import OperationalError

from seed_agents.protocol.errors import Malformed, Refusal, Unreachable
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import Tool
from seed_agents.protocol.tools.verbs import CALL, READ, STATUS, WRITE
from seed_agents.server.folders import DISK_FULL, is_disk_full
from seed_agents.server.tools import addresses, catalog, contracts, status
from seed_agents.server.tools.asking import MustAsk
from seed_agents.server.tools.context import Binding, Effect, ToolContext, ToolError
from seed_agents.server.tools.validation import as_object, can_be_logged, check_arguments, problems, tidied

logger = logging.getLogger(__name__)

MOST_PROMOTED = 64

VERBS = {
    binding.tool.name: binding
    for binding in (
        Binding(READ, addresses.read, effect="none"),
        Binding(WRITE, addresses.write),
        Binding(STATUS, status.run, effect="repeatable"),
    )
}


async def invoke(context: ToolContext, name: str, arguments: Any, *, strict: bool = False) -> JsonMap:
    """Raises `ToolError` or `MustAsk`. Bad input to a callable returns its contract, unless `strict`."""
    try:
        return await _invoke(context, *_target(name, arguments), strict=strict)
    # When the database is away, the step is taken again. That is not the call's result.
    except (Refusal, MustAsk, OperationalError):
        raise
    except (Malformed, Unreachable) as problem:
        raise ToolError(str(problem), 400 if isinstance(problem, Malformed) else 502) from None
    except Exception as error:
        if is_disk_full(error):
            raise ToolError(DISK_FULL, 503) from None
        logger.exception("A call to %r failed.", name)
        raise ToolError("The tool failed unexpectedly. The server's log has the details.", 500) from None


async def _invoke(context: ToolContext, name: str, arguments: Any, *, strict: bool) -> JsonMap:
    if verb := VERBS.get(name):
        arguments = check_arguments(verb.tool, arguments)
        # A write asks by itself, once it knows what kind of address it has.
        if verb.tool is not WRITE:
            context.ask_if_needed(name, arguments)
        return await verb.run(context, arguments)
    binding = await catalog.find(context, name)
    if reason := catalog.obstacle(context, binding):
        raise ToolError(reason, 403)
    arguments = as_object(name, arguments)
    if binding.check:
        found = await binding.check(arguments)
    else:
        arguments = tidied(binding.tool.input, arguments)
        found = problems(binding.tool.input, arguments)
    if not found:
        context.ask_if_needed(name, arguments, CALL.name, *binding.also_known_as)
        return await binding.run(context, arguments)
    if strict:
        raise ToolError(f"Invalid input for {name} at {'; '.join(found)}")
    summary = f"{name} did not run, because the input does not fit its contract. Correct it and try again."
    return {"summary": summary, "contract": binding.tool.contract(), "validationErrors": found}


async def outcome_of(context: ToolContext, name: str, arguments: Any) -> JsonMap:
    """The fields of the call's result. Even a fault in a tool is only that call's error."""
    started = time.monotonic()
    try:
        outcome = {"output": await invoke(context, name, arguments)}
        if not can_be_logged(outcome["output"]):
            raise ToolError("The tool ran, but its result is not plain JSON or is nested too deeply.")
    except Refusal as problem:
        outcome = {"error": problem.message}
    return outcome | {"meta": {"durationMs": round((time.monotonic() - started) * 1000)}}


async def effect_of(context: ToolContext, name: str, arguments: Any) -> Effect:
    """A call that would only be refused has none."""
    with suppress(ToolError):
        name, arguments = _target(name, arguments)
        if name == WRITE.name:
            return addresses.effect_of_write(check_arguments(WRITE, arguments))
        return (VERBS.get(name) or await catalog.find(context, name)).effect
    return "none"


async def offered(context: ToolContext, used: Iterable[str]) -> tuple[list[Tool], list[Tool]]:
    """The verbs, and those callables in `used` that a model can be given directly.

    The order only ever grows at the end, so that providers' prompt caches keep what they can.
    """
    usable = await catalog.usable(context)
    promoted = [
        usable[name] for name in used if name in usable and usable[name].input.get("type") == "object"
    ]
    is_trusted = not context.visitor or addresses.opened_to_visitor(context)
    may_write = (context.for_a_stranger or is_trusted) and not context.read_only
    verbs = [verb.tool for verb in VERBS.values() if may_write or verb.tool is not WRITE]
    return [*verbs, catalog.with_menu(CALL, list(usable.values()))], promoted[:MOST_PROMOTED]


def tool_named_by(name: str, arguments: Any) -> str | None:
    """The tool that a call runs, or whose contract it reads."""
    with suppress(ToolError):
        name, arguments = _target(name, arguments)
        match name, arguments:
            case "read", {"address": str(address)} if address.strip().startswith("~/tools/"):
                return contracts.tool_name(address.strip().removeprefix("~/tools/"))
        return name
    return None


def _target(name: str, arguments: Any) -> tuple[str, Any]:
    """Sees through `call`."""
    while name == CALL.name:
        call = check_arguments(CALL, arguments)
        name, arguments = call["tool"].strip(), call.get("input", {})
    return name, arguments
