"""Writes a second on Postgres, where every worker's writes wait in one line."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import ProcessTree
from benchmarks.wide.world import Cost
from seed_agents.client import AgentsClient, KeyPair
from tests.support.agents_server import AgentsServer, create_agent, create_session
from tests.support.model_server import scripted_model
from tests.support.postgres import Postgres

WRITERS, WRITES_EACH = 16, 25


def writing() -> Iterator[tuple[str, Cost]]:
    with ExitStack() as held:
        folder = Path(held.enter_context(TemporaryDirectory()))
        postgres = held.enter_context(closing(Postgres()))
        url, workers = postgres.new_database(), []
        database = ProcessTree(int((postgres.folder / "postmaster.pid").read_text().split()[0]))
        for label in ("one worker", "two workers"):
            workers.append(held.enter_context(AgentsServer(folder, database_url=url)))
            yield f"A new chat on Postgres, {label}", asyncio.run(_measure(workers, database))


async def _measure(workers: list[AgentsServer], database: ProcessTree) -> Cost:
    trees = [ProcessTree(worker.command.process.pid) for worker in workers]

    def used() -> dict[str, float]:
        return {"server": sum(tree.cpu_seconds() for tree in trees), "Postgres": database.cpu_seconds()}

    async with AsyncExitStack() as held:
        key = KeyPair.generate()
        clients = [await held.enter_async_context(worker.client(key)) for worker in workers]
        agent_id = await create_agent(clients[0], scripted_model())

        async def write(client: AgentsClient, times: int) -> None:
            for _ in range(times):
                await create_session(client, agent_id)

        async def all_write(times: int) -> None:
            await asyncio.gather(*(write(clients[each % len(clients)], times) for each in range(WRITERS)))

        await all_write(1)
        before, began = used(), time.monotonic()
        await all_write(WRITES_EACH)
        seconds, writes = time.monotonic() - began, WRITERS * WRITES_EACH
        spent = {name: 1000 * (now - before[name]) / writes for name, now in used().items()}
    return Cost(spent, 1000 * seconds / WRITES_EACH, note=f"{writes / seconds:,.0f} writes a second")
