"""Drives a run of kind `workflow` until it parks or ends.

Tools, signals, timers and children all report by way of the journal, and the script follows that.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING
from uuid import uuid4

from sqlalchemy import Row

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.runs import FINAL_RUN_STATUSES
from seed_agents.protocol.signing import now_ms
from seed_agents.server.live.hub import NEWS_MISSED, Notice, appended_part
from seed_agents.server.runs import endings
from seed_agents.server.scripts import approving, ledger, signals
from seed_agents.server.scripts.limits import READ_CHARACTERS, TOOLS_AT_ONCE, ScriptFailure
from seed_agents.server.scripts.pending import Pending
from seed_agents.server.scripts.process import ProcessDied, started
from seed_agents.server.scripts.script import Script
from seed_agents.server.store import approvals as stored
from seed_agents.server.store.rows import present
from seed_agents.server.tools.asking import MustAsk
from seed_agents.server.tools.context import context_for
from seed_agents.server.tools.dispatch import effect_of, invoke
from seed_agents.server.tools.paging import page_characters

if TYPE_CHECKING:
    from seed_agents.server.server import Server

DEADLOCK = "The script awaits a promise that nothing can settle. Only calls on ctx can end a wait."


async def run_script(server: Server, run: Row) -> None:
    async def attempt() -> None:
        async with started() as process:
            await Pump(server, run, Script(process)).run()

    try:
        # A service manager that stops the server signals this process too. That is not the script's fault.
        with suppress(ProcessDied):
            return await attempt()
        await attempt()
    except ScriptFailure as failure:
        await server.db.write(endings.fail_if_executing, run.id, failure.error)


class Pump:
    def __init__(self, server: Server, run: Row, script: Script) -> None:
        self._server = server
        self._run = run
        self._script = script
        self._key = f"runs/{run.root_run_id}"
        self._partial_id = str(uuid4())
        self._tools: dict[int, asyncio.Task[Row | None]] = {}
        self._held: dict[int, Row] = {}
        """The approvals that calls wait for."""
        self._asked: set[int] = set()
        self._cut_off: set[int] = set()
        """The calls that may have been under way when the last pump of this run died."""
        self._news = asyncio.Event()
        # Something may have ended while the run was parked.
        self._news.set()

    async def run(self) -> None:
        self._server.hub.add(self._key, self)
        self._server.hub.listeners[NEWS_MISSED].add(self._news.set)
        try:
            await self._server.db.read(ledger.read, self._run.id, self._script.replay)
            # A run parks with tool calls open only if they wait for approval, which then tells whether
            # they began. Those further down the line had not.
            begun = Pending(self._script.replay.open).tools[:TOOLS_AT_ONCE]
            self._cut_off = {call["callSeq"] for call in begun}
            await self._script.begin(self._run.source_text, self._run.input, self._run.id)
            while await self._turn():
                pass
        finally:
            self._server.hub.remove(self._key, self)
            self._server.hub.listeners[NEWS_MISSED].discard(self._news.set)
            for task in self._tools.values():
                task.cancel()
            await asyncio.gather(*self._tools.values(), return_exceptions=True)

    def deliver(self, notice: Notice) -> None:
        """Hears the run's tree from the hub, for signals, answers and children that end."""
        frame = notice.frame
        if frame["_"] == "append":
            if frame["runId"] == self._run.id and frame["seq"] > self._script.replay.seq:
                self._news.set()
        elif frame["_"] == "change":
            other = frame["value"]
            if other.get("parentRunId") == self._run.id and other["status"] in FINAL_RUN_STATUSES:
                self._news.set()
            if other["id"] == self._run.id and self._asked:
                self._news.set()

    async def _turn(self) -> bool:
        """Whether to go on."""
        script, write, may_park = self._script, self._server.db.write, False
        await script.catch_up()
        if script.progress:
            self._publish({"progress": script.progress.to_wire()})
            script.progress = None
        pending = Pending(script.replay.open, list(self._held.values()))
        if any(map(signals.is_for_activity, script.replay.open.values())):
            self._server.activity.wanted.set()
        # A write that the script did not await still happens, unless the script failed.
        tools = [] if script.outcome and script.outcome.error else pending.tools
        self._start_tools(tools)
        if not script.replay.unrecorded:
            if script.outcome and not tools:
                await write(ledger.finish, self._run.id, script.outcome)
                return False
            if not script.replay.open:
                raise ScriptFailure("workflow-deadlock", DEADLOCK)
            may_park = await self._wait_for_news(pending)
        self._news.clear()
        self._collect_tools()
        return not await write(ledger.advance, self._run.id, script.replay, self._held, may_park=may_park)

    async def _wait_for_news(self, pending: Pending) -> bool:
        """Whether the run should park."""
        ms, then_park = pending.patience(now_ms())
        try:
            await asyncio.wait_for(self._news.wait(), None if ms is None else ms / 1000)
        except TimeoutError:
            return then_park
        return False

    def _start_tools(self, calls: list[JsonMap]) -> None:
        for call in calls[:TOOLS_AT_ONCE]:
            if call["callSeq"] not in self._tools and call["callSeq"] not in self._held:
                task = self._tools[call["callSeq"]] = asyncio.create_task(self._call_tool(call))
                task.add_done_callback(lambda _: self._news.set())

    def _collect_tools(self) -> None:
        """Raises what stopped a result from being recorded."""
        for call_seq, task in list(self._tools.items()):
            if task.done():
                if approval := self._tools.pop(call_seq).result():
                    self._held[call_seq] = approval
                if not self._tools:
                    self._publish({"activity": {"phase": "thinking"}})

    async def _call_tool(self, call: JsonMap) -> Row | None:
        """Records the call's result, or returns the approval that it waits for."""

        def show(tail: str | None = None) -> None:
            detail = call.get("description")
            self._publish(
                {"activity": present(phase="tool", toolName=call["tool"], detail=detail, outputTail=tail)}
            )

        show()
        page_characters.set(READ_CHARACTERS)
        seq, run, write = call["callSeq"], self._run, self._server.db.write
        cut_off, approval = seq in self._cut_off, None
        if (cut_off or seq in self._asked) and (approval := await write(approving.take_answer, run.id, seq)):
            self._asked.add(seq)
            if approval.status == stored.PENDING:
                return approval
            cut_off = approval.used
        try:
            context = await context_for(self._server, run, show_output=show)
            if approval and approval.status == stored.DENIED:
                entry = ledger.result_entry(seq, error=approving.error_of(approval))
            elif cut_off and await effect_of(context, call["tool"], call["input"]) == "once":
                entry = ledger.result_entry(seq, error=ledger.INTERRUPTED)
            else:
                context = context.approved() if approval else context
                output = await invoke(context, call["tool"], call["input"], strict=True)
                entry = ledger.result_entry(seq, output=output)
        except MustAsk as request:
            self._asked.add(seq)
            return await write(approving.ask, run.id, seq, request)
        except Refusal as refusal:
            entry = ledger.result_entry(seq, error=ledger.error_of(refusal))
        decision = present(approval=approval and stored.decision(approval))
        await write(ledger.record_result, run.id, entry | decision)
        return None

    def _publish(self, patch: JsonMap) -> None:
        self._server.hub.publish(appended_part(self._key, self._partial_id, patch, runId=self._run.id))
