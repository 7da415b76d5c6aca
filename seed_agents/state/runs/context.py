"""How full a session's context window is."""

from collections.abc import Sequence

from seed_agents.protocol.events import SessionEvent
from seed_agents.state.wording import short_number
from seed_agents_ui.runs import ContextUse

HIGH_PERCENT = 70
CRITICAL_PERCENT = 85


def context_use(events: Sequence[SessionEvent], window: int) -> ContextUse | None:
    """What the model read for its latest reply. None until it has reported that."""
    usages = (each.event.meta.usage for each in reversed(events) if each.event.meta and each.event.meta.usage)
    used = next(filter(None, (each.input + each.cache_read + each.cache_write for each in usages)), 0)
    if not (used and window > 0):
        return None
    percent = min(100, max(1, used * 100 // window))
    level = "critical" if percent >= CRITICAL_PERCENT else "high" if percent >= HIGH_PERCENT else "calm"
    return ContextUse(percent, f"Context: {short_number(used)} of {short_number(window)} tokens", level)
