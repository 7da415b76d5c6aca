"""Kills workers, crashes Postgres and fills the disk while people work, then checks what they were promised.

The seed fixes the order of the faults, their victims and each person's choices, but not the timing.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from seed_agents.client import AgentsClient
from seed_agents.client import upload as uploading
from seed_agents.client.client import connection_pool
from tests.faults import disk
from tests.faults.checks import check_store, check_visit
from tests.faults.people import KINDS, People, answer
from tests.support.agents_server import AgentsServer
from tests.support.model_server import scripted_model
from tests.support.postgres import Postgres

PATIENCE_SECONDS = 90
UNFINISHED = "SELECT id, kind, status, worker, segment FROM run WHERE finished_at IS NULL"


class Storm:
    def __init__(self, options, folder, workers, postgres, http):
        self.options, self.folder, self.workers, self.postgres = options, folder, workers, postgres
        self.http, self.dice, self.figures = http, Random(options.seed), Counter()
        self.model = scripted_model(default=answer)
        self.people = People(workers, self.model, http)
        self.dead_logs = ""

    async def run(self):
        faults = [self.kill] * self.options.kills + [self.fill_the_disk]
        faults += [self.crash_postgres] if self.postgres else []
        self.dice.shuffle(faults)
        async with asyncio.TaskGroup() as tasks:
            crowd = [
                tasks.create_task(self.people.keep_coming(Random(self.dice.random()), KINDS[n % len(KINDS)]))
                for n in range(self.options.people)
            ]
            for fault in faults:
                await self.work_under_way()
                await fault()
            self.people.leaving = True
            async with self.patience("The last answers"):
                await asyncio.wait(crowd)
        visits, server = self.people.visits, self.workers[0]
        for visit in visits:
            await check_visit(AgentsClient(server.url, visit.key, http=self.http), visit)
        check_store(server, visits)
        assert self.model.objections == []
        # The engine logs its own errors during an outage. Ours should all be warnings.
        _, fault, details = self.logs().partition("ERROR seed_agents")
        assert not fault, details[:9000]
        self.figures.update(visit.kind for visit in visits)
        self.figures.update(
            messages=self.people.answered(),
            runs=server.sql("SELECT count(*) FROM run")[0][0],
            resends=len(self.people.setbacks),
            replies_cut_off=sum(turn.abandoned.is_set() for turn in self.model.turns),
        )

    def logs(self):
        return self.dead_logs + "".join(worker.command.stderr for worker in self.workers)

    async def work_under_way(self):
        """Some work gets through after each fault, and the next one strikes in the middle of more."""
        wanted = self.people.answered() + self.options.answers
        await self.until("An answer", lambda: self.people.answered() >= wanted)
        asked, pause = len(self.model.turns), self.dice.uniform(0, 0.5)
        await self.until("A model request", lambda: len(self.model.turns) > asked)
        await asyncio.sleep(pause)

    async def kill(self):
        victim = self.dice.choice(self.workers)
        await asyncio.to_thread(victim.kill)
        self.dead_logs += victim.command.stderr
        await asyncio.to_thread(victim.start)
        self.figures["kills"] += 1

    async def crash_postgres(self):
        await asyncio.to_thread(self.postgres.stop, "immediate")
        await asyncio.sleep(self.options.outage)
        await asyncio.to_thread(self.postgres.start)
        self.figures["postgres_crashes"] += 1

    async def fill_the_disk(self):
        before = len(self.logs())
        async with disk.full(self.folder):
            await self.people.overflow_the_data_folder()
            signs = ("could not extend file", "PANIC", "database or disk is full", "disk I/O error")
            await self.until(
                "The database's refusal", lambda: any(sign in self.logs()[before:] for sign in signs)
            )
            await asyncio.sleep(self.options.outage)
        # Postgres stops if its own log cannot grow, and its operator then starts it.
        if self.postgres and not self.postgres.is_running:
            await asyncio.to_thread(self.postgres.start)
        self.figures["full_disks"] += 1

    async def until(self, what, has_happened):
        async with self.patience(what):
            while not has_happened():
                await asyncio.sleep(0.05)

    @asynccontextmanager
    async def patience(self, what):
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                yield
        except TimeoutError:
            left, said = self.workers[0].sql(UNFINISHED), self.people.setbacks[-3:]
            raise AssertionError(f"{what} never came. Runs left: {left}. Last refusals: {said}") from None


async def weather(options, folder, on_postgres):
    began = time.monotonic()
    with ExitStack() as stack:
        postgres = stack.enter_context(closing(Postgres(folder))) if on_postgres else None
        settings = {"database_url": postgres.new_database()} if postgres else {}
        data_dir = folder / ("shared" if postgres else "alone")
        workers = [
            stack.enter_context(AgentsServer(data_dir, **settings))
            for _ in range(options.workers if postgres else 1)
        ]
        async with connection_pool() as http:
            storm = Storm(options, folder, workers, postgres, http)
            try:
                await storm.run()
            except BaseException:
                print(f"The workers logged:\n{storm.logs()}", file=sys.stderr)
                raise
    return dict(sorted(storm.figures.items())) | {"seconds": round(time.monotonic() - began)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--databases", nargs="+", choices=["postgres", "sqlite"], required=True)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--answers", type=int, default=3, help="Messages answered between two faults.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int, default=3, help="On Postgres. SQLite has one.")
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--outage", type=float, default=8, help="Seconds without the database or the disk.")
    parser.add_argument("--disk", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.disk is None:
        with TemporaryDirectory() as folder:
            again = disk.on_a_small_disk(folder, "-m", __spec__.name, *sys.argv[1:], "--disk", folder)
            sys.exit(disk.why_not(folder) or subprocess.call(again))
    # So that small files take several chunks.
    uploading.CHUNK_BYTES = 16_384
    for database in options.databases:
        figures = asyncio.run(weather(options, options.disk, database == "postgres"))
        print(json.dumps({"database": database} | figures), flush=True)


if __name__ == "__main__":
    main()
