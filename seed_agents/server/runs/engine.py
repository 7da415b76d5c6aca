"""The durable engine, DBOS. It restarts a run's workflow if the process dies before that has ended."""

import asyncio
from collections.abc import Awaitable, Callable

from dbos import DBOS, SetWorkflowID
from sqlalchemy import Row, create_engine

from seed_agents.database import sqlite_url
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import spare_disk_syncs

# The default is a hash of the workflow's source, and a run started under another hash is never resumed.
WORKFLOW_VERSION = "1"
THREADS = 8


class Engine:
    """Calls `step` with a run's id and segment until it returns False.

    A step that was cut off is called again, so it must work out what is left to do from the store.
    """

    def __init__(self, settings: ServerSettings, step: Callable[[str, int], Awaitable[bool]]) -> None:
        self._settings = settings

        @DBOS.workflow(name="run_segment")
        async def run_segment(run_id: str, segment: int) -> None:
            while await DBOS.run_step_async({"name": "step"}, step, run_id, segment):
                pass

        self._workflow = run_segment

    def launch(self) -> None:
        """Call this on the event loop, where workflows then run."""
        url = self._settings.database_url
        # On SQLite a file of its own keeps the engine from queueing for the store's write lock.
        if url is None or url.startswith("sqlite"):
            url = sqlite_url(self._settings.server_dir / "engine.db")
            pool = create_engine(url, connect_args={"isolation_level": "IMMEDIATE", "timeout": 30})
            with pool.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            spare_disk_syncs(pool)
        else:
            pool = None
        DBOS(
            config={
                "name": "seed-agents",
                "application_version": WORKFLOW_VERSION,
                "system_database_url": url,
                "system_database_engine": pool,
                "max_executor_threads": THREADS,
                # Shutdown waits for this poll, which has nothing else to do: no workflow uses `recv`.
                "notification_listener_polling_interval_sec": 0.2,
                "log_level": "ERROR",
            }
        )
        DBOS.launch()

    async def start(self, run: Row) -> None:
        """Starting a segment that has been started before does nothing."""
        with SetWorkflowID(_workflow_id(run)):
            await DBOS.start_workflow_async(self._workflow, run.id, run.segment)

    async def has_given_up_on(self, run: Row) -> bool:
        known = await DBOS.get_workflow_status_async(_workflow_id(run))
        return known is not None and known.status not in ("PENDING", "ENQUEUED")

    async def shut_down(self) -> None:
        await asyncio.to_thread(DBOS.destroy, destroy_registry=True)


def _workflow_id(run: Row) -> str:
    return f"{run.id}:{run.segment}"
