"""The part of a turn that is never stored: the reply as it arrives, and what the agent is doing."""

from dataclasses import dataclass, field
from uuid import uuid4

from seed_agents.protocol.frames import LiveActivity, PartialAppended
from seed_agents_ui.conversation import Growth
from seed_agents_ui.rows import Row


@dataclass
class LiveReply:
    partial_id: str
    order: float
    key: str = field(default_factory=lambda: uuid4().hex[:12])
    pieces: list[tuple[str, str]] = field(default_factory=list)
    """Text and reasoning, as they came."""
    has_text: bool = False

    def growth(self, after_pieces: int) -> Growth:
        new = self.pieces[after_pieces:]
        return Growth(self.key, "".join(text for text, _ in new), "".join(thought for _, thought in new))

    def row(self) -> Row:
        whole = self.growth(0)
        return Row(
            "assistant", whole.text, key=self.key, order=self.order, reasoning=whole.reasoning, live=True
        )


class LiveTurn:
    def __init__(self) -> None:
        self.reply: LiveReply | None = None
        self._activity: LiveActivity | None = None
        self._began_after: int | None = None

    @property
    def activity(self) -> str:
        """What to show below the rows while the session is busy."""
        if self._activity and self._activity.detail:
            return self._activity.detail
        phase = self._activity and self._activity.phase
        if phase == "finalizing" or (self.reply and self.reply.has_text):
            return ""
        return "Working…" if phase == "tool" else "Thinking…"

    def read(self, frame: PartialAppended, last_seq: int) -> bool:
        """Returns whether the frame did more than lengthen a reply that is already showing."""
        patch, before = frame.patch, (self.reply, self.activity)
        self._activity = patch.activity or self._activity
        piece = (patch.text_delta or "", patch.reasoning_delta or "")
        if self._began_after is None and not patch.done and (patch.activity or any(piece)):
            self._began_after = last_seq
        if any(piece):
            # Another id before the first reply was stored means that the server began it again.
            if not self.reply or self.reply.partial_id != frame.partial_id:
                self.reply = LiveReply(frame.partial_id, (self._began_after or last_seq) + 0.5)
            self.reply.pieces.append(piece)
            self.reply.has_text |= bool(piece[0])
        return bool(patch.done) or self.reply is not before[0] or self.activity != before[1]

    def end_step(self, phase: str | None = None) -> None:
        self.reply = self._began_after = None
        self._activity = LiveActivity(phase=phase) if phase else None
