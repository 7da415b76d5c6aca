"""Tells open pages that a settings file was edited by hand. The server itself needs no telling."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from seed_agents.server.background import log_failure
from seed_agents.server.settings import ServerSettings
from seed_agents.server.store.database import Database, Transaction
from seed_agents.server.teams.projects import ACCOUNTS_FOLDER, PROJECT_SETTINGS, SETTINGS
from seed_agents.server.teams.teams import announce

INTERVAL_SECONDS = 1
Stamps = set[tuple[str | None, Path, int, int, int]]
"""Each file with its account (None for all), and what changes when it does."""


class SettingsWatcher:
    """It polls, because a volume that several machines share sends no notifications."""

    def __init__(self, db: Database, settings: ServerSettings) -> None:
        self._db = db
        self._accounts = settings.data_dir / ACCOUNTS_FOLDER
        self._operators = [
            (None, settings.data_dir / SETTINGS),
            *((account, folder / PROJECT_SETTINGS) for account, folder in settings.registered_projects),
        ]

    async def keep(self) -> None:
        # At first every file is news, as it may have changed while no worker was looking.
        before: Stamps = set()
        while True:
            try:
                now, spent = await asyncio.to_thread(self._look)
                if changed := {stamp[0] for stamp in now ^ before}:
                    accounts = {stamp[0] for stamp in now} if None in changed else changed
                    await self._db.write(_tell, [account for account in accounts if account])
                before = now
            except Exception as error:
                spent = 0
                log_failure("The settings files could not be checked for edits", error)
            # With very many projects it looks less often, and so never takes more than a twentieth of a core.
            await asyncio.sleep(max(INTERVAL_SECONDS, 20 * spent))

    def _look(self) -> tuple[Stamps, float]:
        started = time.thread_time()
        own = [
            (path.relative_to(self._accounts).parts[0], path)
            for pattern in (f"*/{SETTINGS}", f"*/*/{PROJECT_SETTINGS}")
            for path in self._accounts.glob(pattern)
        ]
        stamps: Stamps = set()
        for account, path in (*self._operators, *own):
            with suppress(OSError):
                status = path.stat()
                stamps.add((account, path, status.st_ino, status.st_ctime_ns, status.st_size))
        return stamps, time.thread_time() - started


def _tell(tx: Transaction, accounts: Collection[str]) -> None:
    for account in accounts:
        announce(tx, account)
