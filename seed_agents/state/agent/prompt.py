"""The Prompt tab, which saves as one types."""

import asyncio
from hashlib import sha256
from typing import Any, Literal
from weakref import WeakValueDictionary

import reflex as rx

from seed_agents.client import Refusal
from seed_agents.protocol.records import AgentDefinition
from seed_agents.state.agent.feed import AgentFeed, AgentRef, open_agent
from seed_agents.state.agent.page import follow_tab
from seed_agents.state.carrying import carries
from seed_agents.state.definitions import prompt_blocks, prompt_markdown
from seed_agents.state.handlers import PROBLEMS, LongText, explain, publish
from seed_agents.state.identity import tab_of

Status = Literal["", "saving", "saved", "failed", "conflict"]

# Saves run in the background, and a tab's must reach the server in the order they were typed.
_one_at_a_time = WeakValueDictionary[str, asyncio.Lock]()


class _Conflict(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "Someone else changed the prompt while you were editing it, so your version is not saved."
        )


@carries("text", "edition", "status", "problem", "_agent_id", "_stored", "_stored_since", "_unsaved")
class PromptState(rx.State):
    text: rx.Field[str] = rx.field("")
    """What the editor starts from. It catches up with the editor when a save has ended."""
    edition: rx.Field[int] = rx.field(0)
    """A new number starts the editor afresh."""
    status: rx.Field[Status] = rx.field("")
    problem: rx.Field[str] = rx.field("")
    _agent_id: str = ""
    _stored: dict[str, str | None] = {}
    """By agent: a digest of the stored prompt that the editor's text is based on."""
    _stored_since: dict[str, int] = {}
    """By agent: the first edition that showed that prompt."""
    _unsaved: dict[str, str] = {}
    """By agent: text that could not be saved. It is shown again on coming back to the tab."""

    @rx.event(background=True)
    async def watch(self) -> None:
        await follow_tab(self, "prompt", self._show)

    @rx.event(background=True)
    async def save(self, markdown: LongText, edition: int, ref: AgentRef) -> None:
        await self._save(ref, markdown, edition, overwrite=False)

    @rx.event(background=True)
    async def save_again(self, ref: AgentRef) -> None:
        if ref.get("id") == self._agent_id and self._agent_id in self._unsaved:
            await self._save(
                ref, self._unsaved[self._agent_id], self.edition, overwrite=self.status == "conflict"
            )

    @rx.event(background=True)
    async def discard(self, ref: AgentRef) -> None:
        try:
            async with open_agent(self, ref) as feed:
                async with self:
                    self._unsaved.pop(feed.agent_id, None)
                    self._stored.pop(feed.agent_id, None)
                await self._show(feed)
        except PROBLEMS as error:
            await publish(self, problem=explain(error))

    def _moved_in(self) -> None:
        if self.status == "saving":
            self.status = ""

    def _lock(self) -> asyncio.Lock:
        return _one_at_a_time.setdefault(tab_of(self), asyncio.Lock())

    async def _show(self, feed: AgentFeed) -> None:
        async with self._lock():
            agent_id, stored = feed.agent_id, prompt_markdown(feed.agent.definition.system_prompt)
            digest = _digest(stored)
            async with self:
                is_other_agent, self._agent_id = self._agent_id != agent_id, agent_id
                if agent_id in self._unsaved:
                    if is_other_agent:
                        self._start_editor(self._unsaved[agent_id], "failed", "Your last edit was not saved.")
                elif is_other_agent or self._stored.get(agent_id) != digest:
                    self._start_editor(stored, "", "")
                    if self._stored.get(agent_id) != digest:
                        self._stored[agent_id], self._stored_since[agent_id] = digest, self.edition

    def _start_editor(self, text: str, status: Status, problem: str) -> None:
        self.text, self.status, self.problem = text, status, problem
        self.edition += 1

    async def _save(self, ref: AgentRef, markdown: str, edition: int, *, overwrite: bool) -> None:
        agent_id = ref.get("id", "")
        if agent_id not in self._stored:
            return

        def replace_prompt(current: AgentDefinition) -> dict[str, Any]:
            # A text that is sent again after a lost connection may have been stored the first time.
            known = self._stored[agent_id], _digest(prompt_markdown(blocks))
            if not overwrite and _digest(prompt_markdown(current.system_prompt)) not in known:
                raise _Conflict
            return {"system_prompt": blocks}

        async with self._lock():
            async with self:
                # A newer prompt took the editor's place before this text, typed into the older one, was sent.
                if edition < self._stored_since[agent_id]:
                    self._stored[agent_id] = None
            await self._report(agent_id, status="saving")
            try:
                async with open_agent(self, ref) as feed:
                    blocks = await prompt_blocks(markdown, feed.agent.definition.system_prompt)
                    await feed.update(replace_prompt)
                    stored = prompt_markdown(feed.agent.definition.system_prompt)
            except PROBLEMS as error:
                async with self:
                    self._unsaved[agent_id] = markdown
                status = "conflict" if isinstance(error, _Conflict) else "failed"
                await self._report(agent_id, status=status, problem=explain(error), text=markdown)
            else:
                async with self:
                    self._stored[agent_id] = _digest(stored)
                    self._unsaved.pop(agent_id, None)
                await self._report(agent_id, status="saved", problem="", text=markdown)

    async def _report(self, agent_id: str, **values: str) -> None:
        if agent_id == self._agent_id:
            await publish(self, **values)


def _digest(prompt: str) -> str:
    return sha256(prompt.encode()).hexdigest()
