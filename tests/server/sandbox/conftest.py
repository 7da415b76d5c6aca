import pytest

from seed_agents.server.sandbox.job import Job
from seed_agents.server.sandbox.limits import MIB, Limits
from seed_agents.server.sandbox.sandbox import Sandbox

SMALL = Limits(memory_bytes=200 * MIB, processes=40, file_bytes=2 * MIB, scratch_bytes=4 * MIB)


class Bench:
    """A sandbox with small limits, and a workspace for it."""

    def __init__(self, workspace, **options):
        self.workspace = workspace
        self.sandbox = Sandbox(SMALL, **options)

    async def run(self, code, runtime="python", seconds=60, argument=None, on_tail=None):
        return await self.sandbox.run(Job(runtime, code, self.workspace, seconds, argument), on_tail)

    async def output(self, code, runtime="python"):
        outcome = await self.run(code, runtime)
        assert (outcome.exit_code, outcome.stderr) == (0, "")
        return outcome.stdout


@pytest.fixture
def bench_with(tmp_path):
    workspace = tmp_path / "private" / "memory"
    workspace.parent.mkdir(mode=0o700)
    workspace.mkdir(mode=0o700)
    return lambda **options: Bench(workspace, **options)


@pytest.fixture
async def jailed(bench_with):
    bench = bench_with()
    assert (await bench.sandbox.abilities()).reason is None
    return bench


@pytest.fixture(params=["auto", "monty"])
def either(bench_with, request):
    return bench_with(backend=request.param)
