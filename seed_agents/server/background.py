"""Tasks that no request waits for."""

import asyncio
import contextvars
import logging
from collections.abc import Coroutine
from typing import Any

from sqlalchemy.exc import OperationalError

logger = logging.getLogger(__name__)


def log_failure(what: str, error: BaseException) -> None:
    """For work that is tried again. A database that is down or full is no fault in the code."""
    if isinstance(error, OperationalError):
        logger.warning("%s: %s", what, error.orig)
    else:
        logger.error("%s.", what, exc_info=error)


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Any]) -> None:
        # An empty context, or the engine would take work started during a workflow for part of it.
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._forget)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A background task failed.", exc_info=error)
