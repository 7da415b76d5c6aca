"""A script in progress: its process, kept in step with its journal."""

from typing import Any

from seed_agents.server.scripts.messages import Answer, Outcome, Progress
from seed_agents.server.scripts.process import Process
from seed_agents.server.scripts.replay import Replay


class Script:
    def __init__(self, process: Process) -> None:
        self.replay = Replay()
        self.outcome: Outcome | None = None
        self.progress: Progress | None = None
        self._process = process

    async def begin(self, source: str, script_input: Any, run_id: str) -> None:
        """Call this once the journal has been read, so that recorded calls find their records."""
        self._hear(await self._process.begin(source, input=script_input, runId=run_id))

    async def catch_up(self) -> None:
        """Tell the script every outcome that it has not heard."""
        while self.outcome is None and (settlement := self.replay.next_settlement()):
            self._hear(await self._process.tell(settlement))

    def _hear(self, answer: Answer) -> None:
        self.replay.claim(answer.effects)
        self.outcome = answer.outcome
        self.progress = answer.progress or self.progress
