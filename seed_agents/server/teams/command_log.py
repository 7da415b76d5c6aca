"""Commands and their answers in a session's log. The mark on them keeps them from the model."""

import re

from seed_agents.protocol.model import JsonMap
from seed_agents.server.store import events


def typed(message: JsonMap) -> JsonMap:
    return message | {"meta": message["meta"] | {"command": "typed"}}


def answer(markdown: str, *, ok: bool = True) -> JsonMap:
    return events.system_note(markdown) | {"meta": {"command": "done" if ok else "failed"}}


def escaped(text: str) -> str:
    """As one line of markdown. Only what could be markup is escaped, since a terminal shows it raw."""
    return re.sub(r"[\\`*\[<&$~]|(?<!\w)_", r"\\\g<0>", " ".join(text.split()))
