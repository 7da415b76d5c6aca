"""Writing scripts, and running them with no server."""

from seed_agents.server.scripts.process import started


def script(body):
    """`body` starts on line 2."""
    return f"export default async function (input, ctx) {{\n{body}\n}}"


async def first_answer(body, script_input=None):
    """What the script does before it has to wait."""
    async with started() as process:
        return await process.begin(script(body), input=script_input, runId="run-1")
