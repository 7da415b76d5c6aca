"""The message that opens a continued session, as a card."""

import re
from collections.abc import Callable

from seed_agents.protocol.records import Continuation
from seed_agents.state.wording import UNTITLED_CHAT
from seed_agents_ui.handoff import ChatLink, Handoff

_REASONS = {
    "topic_change": "New topic",
    "phase_change": "New phase",
    "refocus": "Refocused",
    "context_pressure": "Context was filling up",
    "user_request": "As requested",
}
_HEADING = re.compile(r"^#{1,6} .*$", re.MULTILINE)


def chat_link(link: Continuation, href_of: Callable[[str], str]) -> ChatLink:
    return ChatLink(link.title or UNTITLED_CHAT, href_of(link.session_id), _REASONS.get(link.reason, ""))


def handoff_of(text: str, link: Continuation | None, href_of: Callable[[str], str]) -> Handoff:
    """`link` is the session's `continued_from`, which is gone once the predecessor is deleted.

    The quotations in the message are left out: they are for the model, and a person has the link.
    """
    summary, notes = _first_section(_element(text, "handoff"))
    if sources := _element(text, "sources"):
        notes = f"{notes}\n\n## Sources\n\n{sources}".strip()
    return Handoff(chat_link(link, href_of) if link else ChatLink("an earlier chat", ""), summary, notes)


def _element(text: str, name: str) -> str:
    """Not XML: only `<` is escaped, so no tag can occur inside an element."""
    inside = text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
    return inside.replace("\\u003c", "<").strip()


def _first_section(markdown: str) -> tuple[str, str]:
    """The text of the first section, and the other sections."""
    start = heading.end() if (heading := _HEADING.match(markdown)) else 0
    end = heading.start() if (heading := _HEADING.search(markdown, start)) else len(markdown)
    return markdown[start:end].strip(), markdown[end:]
