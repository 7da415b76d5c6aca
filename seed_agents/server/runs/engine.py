"""The durable engine, DBOS. It restarts a run's workflow if its worker dies before that has ended."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from dbos import DBOS, SetWorkflowID
from sqlalchemy import create_engine
from sqlalchemy.exc import OperationalError

from seed_agents.database import sqlite_url
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import tune_sqlite

# The default is a hash of the workflow's source, and a run started under another hash is never resumed.
WORKFLOW_VERSION = "1"
THREADS = 8
FORGET_AFTER_SECONDS = 600


class Engine:
    """Calls `step` with a run's id and segment until it returns False.

    A step that was cut off is called again, so it must work out what is left to do from the store. One may
    be called while another of the same segment is under way, and must wait for that.
    """

    def __init__(
        self, settings: ServerSettings, worker: str, step: Callable[[str, int], Awaitable[bool]]
    ) -> None:
        self.driving: list[tuple[str, int]] = []
        """The runs and segments that this worker is stepping, each as often as it is."""
        self._settings, self._worker, self._step = settings, worker, step

        @DBOS.workflow(name="run_segment")
        async def run_segment(run_id: str, segment: int) -> None:
            with self._driving(run_id, segment):
                while await DBOS.run_step_async({"name": "step"}, step, run_id, segment):
                    pass

        self._workflow = run_segment

    def launch(self) -> None:
        """Call this on the event loop, where workflows then run."""
        url = self._settings.database_url
        # On SQLite a file of its own keeps the engine from queueing for the store's write lock.
        if url is None:
            url = sqlite_url(self._settings.server_dir / "engine.db")
            arguments = {"isolation_level": "IMMEDIATE", "timeout": 30}
            pool = create_engine(url, connect_args=arguments, pool_use_lifo=True)
            with pool.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            tune_sqlite(pool)
        else:
            pool = None
        dbos = DBOS(
            config={
                "name": "seed-agents",
                "application_version": WORKFLOW_VERSION,
                "executor_id": self._worker,
                "system_database_url": url,
                "sys_db_pool_size": THREADS,
                "use_listen_notify": False,
                "system_database_engine": pool,
                "max_executor_threads": THREADS,
                # Shutdown waits for this poll, which has nothing else to do: no workflow uses `recv`.
                "notification_listener_polling_interval_sec": 0.2,
                "log_level": "ERROR",
            }
        )
        DBOS.launch()
        # Only its client has this as an option. Its threads would wait out an outage in naps of up to a
        # minute, which holds runs up afterwards, and keeps the process from ending meanwhile.
        dbos._sys_db._retry_connection_errors = False

    async def start_at_once(self, run_id: str, segment: int) -> None:
        """For a segment just claimed. It gets a workflow only if it outlasts its first step, or its worker.

        The claim is in the store already, so `Recovery` finds the run if the worker dies before that.
        """
        with self._driving(run_id, segment):
            if await self._step(run_id, segment):
                await self.start(run_id, segment)

    async def start(self, run_id: str, segment: int) -> None:
        """Starting a segment that has been started before does nothing."""
        with SetWorkflowID(_workflow_id(run_id, segment)):
            await DBOS.start_workflow_async(self._workflow, run_id, segment)

    async def adopt(self, dead_workers: Iterable[str]) -> None:
        """Hands their workflows to whichever workers poll first."""
        await DBOS.recover_workflows_async(list(dead_workers))

    async def has_given_up_on(self, run_id: str, segment: int) -> bool:
        """Not after an error: steps handle their own, so it means that the engine's tables were away."""
        known = await DBOS.get_workflow_status_async(_workflow_id(run_id, segment))
        return known is not None and known.status not in ("PENDING", "ENQUEUED", "SUCCESS", "ERROR")

    async def keep(self) -> None:
        """Forgets workflows that have ended. The store has all that is worth keeping of a run."""
        while True:
            await asyncio.sleep(FORGET_AFTER_SECONDS)
            with suppress(OperationalError):
                await asyncio.to_thread(_forget_ended)

    async def shut_down(self) -> None:
        await asyncio.to_thread(DBOS.destroy, destroy_registry=True)

    @contextmanager
    def _driving(self, run_id: str, segment: int) -> Iterator[None]:
        self.driving.append((run_id, segment))
        try:
            yield
        finally:
            self.driving.remove((run_id, segment))


def _forget_ended() -> None:
    before = (datetime.now(UTC) - timedelta(seconds=FORGET_AFTER_SECONDS)).isoformat()
    brief: dict[str, Any] = {"load_input": False, "load_output": False}
    while ended := DBOS.list_workflows(
        status=["SUCCESS", "ERROR"], completed_before=before, limit=500, **brief
    ):
        DBOS.delete_workflows([workflow.workflow_id for workflow in ended])


def _workflow_id(run_id: str, segment: int) -> str:
    return f"{run_id}:{segment}"
