"""What a page can ask for of a session's runs, by key."""

from bisect import bisect_left
from functools import partial
from typing import Any

from seed_agents.protocol.events import Message, SessionEvent, ToolCall
from seed_agents.protocol.runs import RunInfo
from seed_agents.state.runs import drawers
from seed_agents.state.runs.card import card_of, left_to_members, read_only, read_only_lines
from seed_agents.state.runs.context import context_use
from seed_agents.state.runs.feed import RunsFeed
from seed_agents.state.runs.handoff import chat_link, handoff_of
from seed_agents.state.runs.lines import finish_of, lines_from
from seed_agents.state.runs.placement import frozen_at
from seed_agents.state.runs.tree import Tree, is_live
from seed_agents.state.transcript.tools import tool_use
from seed_agents_ui.runs import ContextUse, RunView

ALWAYS_WANTED = ("pinned", "context", "successor")
LOADING = object()


class Parts:
    def __init__(self, feed: RunsFeed) -> None:
        self._feed, self._chat, self._forest = feed, feed.chat, feed.forest

    def get(self, key: str) -> Any:
        """None if there is no such thing, and `LOADING` while it is on its way."""
        session, links = self._chat.session, self._chat.links
        if session is None:
            return LOADING
        match key.split("/", 1):
            case ["pinned"]:
                return self._pinned()
            case ["context"]:
                return self._context()
            case ["successor"]:
                return session.continued_to and chat_link(session.continued_to, links.session)
            case ["handoff", seq] if (event := self._event(seq)) and isinstance(event.event, Message):
                return handoff_of(event.event.content, session.continued_from, links.session)
            case ["child", seq] if event := self._event(seq):
                return self._child_work(event)
            case ["turn", seq] if (event := self._event(seq)) and (found := self._feed.turn_of(event)):
                return self._timeline(*found)
            case ["rows", path] if found := self._feed.find(path.partition("/")[0]):
                return self._timeline(*found, path.partition("/")[2])
            case [kind, run_id] if found := self._feed.find(run_id):
                return self._of_run(kind, *found) if self._forest.has_tree(found[1]) else LOADING
        return None

    def _of_run(self, kind: str, tree: Tree, run: RunInfo) -> Any:
        match kind:
            case "card" if frozen_at(tree, run, self._chat.log.events):
                return self._card(tree, run)
            case "timeline":
                return self._timeline(tree, run)
            case "code":
                return drawers.code_drawer(tree, run)
            case "calls" | "activity" if not self._forest.has_journals(run):
                return LOADING
            case "calls":
                return drawers.calls_drawer(tree, run, partial(tool_use, links=self._chat.links))
            case "activity":
                return drawers.activity_drawer(tree, run)
        return None

    def _timeline(self, tree: Tree, run: RunInfo, place: str = "") -> Any:
        """Its drawer, or the rows below one of its rows."""
        if not (self._forest.has_tree(run) and self._forest.has_journals(run)):
            return LOADING
        reading = self._feed.timelines.of(tree, run, self._link_to)
        if reading.waterfall is None:
            return LOADING
        return reading.waterfall.rows_at(place) if place else reading.drawer

    def _pinned(self) -> list[RunView]:
        cards = []
        for tree, top in self._feed.cards():
            if not is_live(top):
                cards += [self._card(tree, run) for run in tree.highest_live(top)]
            elif self._forest.has_tree(top) and not frozen_at(tree, top, self._chat.log.events):
                cards.append(self._card(tree, top, self._context()))
        return sorted(cards, key=lambda card: not any(wait.run_id for wait in card.waits))

    def _card(self, tree: Tree, run: RunInfo, context: ContextUse | None = None) -> RunView:
        card = card_of(tree, run, self._link_to, context)
        # A question is keyed by its journal entry, so a form offered before that has come would be made anew.
        is_early = not tree.problem and any(
            wait.kind == "answer" and wait.run_id and not tree.journals[wait.run_id].last_seq
            for wait in card.waits
        )
        if not self._chat.may_steer_runs:
            return left_to_members(card, may_stop=bool(self._chat.agent and self._chat.agent.can_chat))
        return read_only(card) if is_early else card

    def _context(self) -> ContextUse | None:
        return context_use(self._chat.log.events, self._feed.context_window)

    def _child_work(self, event: SessionEvent) -> Any:
        if not isinstance(call := event.event, ToolCall):
            return None
        for tree, top in self._feed.cards():
            if not top.created_at <= event.created_at <= (finish_of(top) or event.created_at):
                continue
            if not self._forest.has_tree(top):
                return LOADING
            # Some providers use the same call ids in every reply.
            for child in tree.current_children(top):
                if child.parent_tool_call_id == call.id and child.created_at >= event.created_at:
                    lines = list(lines_from(tree, child, self._link_to))
                    return lines if self._chat.may_steer_runs else read_only_lines(lines)
        return None

    def _event(self, seq: str) -> SessionEvent | None:
        events = self._chat.log.events
        index = bisect_left(events, int(seq), key=lambda event: event.seq) if seq.isdecimal() else len(events)
        return events[index] if index < len(events) and events[index].seq == int(seq) else None

    def _link_to(self, run: RunInfo) -> str:
        elsewhere = run.session_id not in (None, self._chat.session_id)
        return self._chat.links.session(run.session_id or "") if elsewhere else ""
