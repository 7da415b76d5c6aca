"""The check that a script passes before a run is started for it."""

from seed_agents.server.scripts.limits import SOURCE_BYTES, ScriptFailure
from seed_agents.server.scripts.process import started


async def problems_in(source: str) -> list[str]:
    """Sentences for the script's author. Its top level is run, which has no `ctx` and so no effects."""
    if len(source.encode()) > SOURCE_BYTES:
        return [f"The script is larger than {SOURCE_BYTES >> 10} KiB. Pass data in `input` or a memory file."]
    if source.lstrip().startswith("```"):
        return ["Send the script by itself, without a Markdown code fence."]
    try:
        async with started() as process:
            outcome = (await process.begin(source, check_only=True)).outcome
    except ScriptFailure as failure:
        return [str(failure)]
    if outcome is None:
        return ["The script's top level waits forever. Put every await inside the exported function."]
    if error := outcome.error:
        return [f"{error.message}\n{error.stack or ''}".rstrip()]
    return outcome.problems
