"""The `execute` callable."""

import asyncio
from dataclasses import replace

from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.signing import now_ms
from seed_agents.protocol.tools import Tool
from seed_agents.protocol.tools.callables import EXECUTE
from seed_agents.server.sandbox import subset
from seed_agents.server.sandbox.jailed import Jailed
from seed_agents.server.sandbox.job import Job, Outcome, Runtime
from seed_agents.server.sandbox.limits import MIB
from seed_agents.server.sandbox.sandbox import Abilities
from seed_agents.server.text import count
from seed_agents.server.tools.context import Binding, ToolContext

FIELDS = EXECUTE.input["properties"]
DEFAULT_SECONDS = FIELDS["timeout_secs"]["default"]
LOOK_EVERY_MS = 500
_FILE_CLOCK_LAG_MS = 10
MOST_CHANGES_LISTED = 200
LANGUAGES: dict[Runtime, str] = {"python": "Python", "ts": "TypeScript", "shell": "shell"}

_JAILED = {
    "python": "`python` has the standard library",
    "ts": "`ts` is Deno (import your files by their full path)",
    "shell": "`shell` has the usual Linux programs",
}


async def bindings(context: ToolContext) -> list[Binding]:
    abilities = await context.server.sandbox.abilities()
    if abilities.engine is None:
        return [Binding(EXECUTE, run, unavailable=abilities.reason)]
    return [Binding(_as_offered(abilities), run)]


def _as_offered(abilities: Abilities) -> Tool:
    runtimes = [runtime for runtime in LANGUAGES if runtime in abilities.runtimes]
    fields = FIELDS | {"runtime": FIELDS["runtime"] | {"enum": runtimes}}
    # The summary is all that a model sees before its first call.
    limited = "" if isinstance(abilities.engine, Jailed) else " (a subset of it: read the contract)"
    return replace(
        EXECUTE,
        input=EXECUTE.input | {"properties": fields},
        description=f"{EXECUTE.description} {surroundings(abilities)}",
        summary=f"Run code on the files in your memory. runtime: {', '.join(runtimes)}{limited}.",
    )


def surroundings(abilities: Abilities) -> str:
    """What a model needs to know to write code that works here."""
    if not isinstance(engine := abilities.engine, Jailed):
        return (
            "Only a subset of Python runs here: no `yield`, `sys.exit`, subprocesses, network or files "
            f"outside memory, and only these modules, some in part: {', '.join(subset.MODULES)}."
        )
    return (
        f"{'; '.join(text for runtime, text in _JAILED.items() if runtime in abilities.runtimes)}. "
        f"{'It can use the network' if engine.network else 'There is no network to install from'}. "
        f"It gets {engine.limits.memory_bytes // MIB} MiB of RAM. Only files in /workspace outlast the call."
    )


async def run(context: ToolContext, arguments: JsonMap) -> JsonMap:
    seconds = arguments.get("timeout_secs", DEFAULT_SECONDS)
    outcome = await run_job(
        context, Job(arguments["runtime"], arguments["code"], context.memory.root, seconds)
    )
    return {
        **report(f"The {LANGUAGES[arguments['runtime']]} code", outcome),
        "exitCode": outcome.exit_code,
        "success": outcome.exit_code == 0,
        "stdout": outcome.stdout,
        "stderr": outcome.stderr,
        "truncated": outcome.truncated,
    }


async def run_job(context: ToolContext, job: Job) -> Outcome:
    await context.server.storage.require(context.agent.account, 0)
    announcing = asyncio.create_task(_announce_changes(context))
    try:
        outcome = await context.server.sandbox.run(job, context.show_output)
    except asyncio.CancelledError:
        context.memory_changed()
        raise
    finally:
        announcing.cancel()
    if outcome.changes:
        context.memory_changed()
    return outcome


async def _announce_changes(context: ToolContext) -> None:
    """Lets people watch what long code writes. Looking takes at most a tenth of the time."""
    since, took = now_ms(), 0
    while True:
        await asyncio.sleep(max(LOOK_EVERY_MS, 10 * took) / 1000)
        began = now_ms()
        if await asyncio.to_thread(context.memory.changed_since, since - _FILE_CLOCK_LAG_MS):
            context.memory_changed()
        since, took = began, now_ms() - began


def report(subject: str, outcome: Outcome) -> JsonMap:
    """The fields that the results of all code share."""
    if outcome.stopped:
        summary = f"{subject} was stopped because it {outcome.stopped}."
    elif outcome.exit_code:
        summary = f"{subject} failed with exit code {outcome.exit_code}."
    else:
        summary = f"{subject} finished."
    if changed := len(outcome.changes):
        cut = f"; the first {MOST_CHANGES_LISTED} are listed" if changed > MOST_CHANGES_LISTED else ""
        summary += f" It changed {count(changed, 'file')}{cut}."
    return {
        "summary": summary,
        "durationMs": round(outcome.seconds * 1000),
        "changedFiles": [change._asdict() for change in outcome.changes[:MOST_CHANGES_LISTED]],
    }
