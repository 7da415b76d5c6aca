"""Puts tool calls back together from Chat Completions fragments, however a server numbers them."""

import json
from dataclasses import dataclass, field
from typing import Any


def is_whole_json(document: str | bytes) -> bool:
    try:
        json.loads(document)
    except ValueError:
        return False
    return True


@dataclass
class Call:
    id: str = ""
    name: str = ""
    fragments: list[str] = field(default_factory=list)
    extra_content: Any = None
    """Where Gemini puts a thought signature."""

    @property
    def arguments(self) -> str:
        return "".join(self.fragments)

    def is_followed_by(self, call_id: str, name: str, fragment: str) -> bool:
        """Whether a fragment in this call's place opens another. Some servers repeat the name in each one."""
        if not (name and self.name):
            return False
        if name != self.name or (call_id and self.id and call_id != self.id):
            return True
        return (not call_id or bool(fragment.strip())) and self._has_whole_arguments()

    def _has_whole_arguments(self) -> bool:
        closed = bool(self.fragments) and self.fragments[-1].rstrip().endswith("}")
        return closed and is_whole_json(self.arguments)


class CallAssembler:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self._by_index: dict[int | None, Call] = {}
        self._by_id: dict[tuple[int | None, str], Call] = {}

    def add(self, delta: dict[str, Any]) -> None:
        function, index = delta.get("function") or {}, delta.get("index")
        call_id, name, fragment = delta.get("id") or "", function.get("name") or "", function.get("arguments")
        if not isinstance(fragment, str):
            fragment = "" if fragment is None else json.dumps(fragment)
        call = self._by_id.get((index, call_id)) or self._by_index.get(index)
        if call is None or call.is_followed_by(call_id, name, fragment):
            self.calls.append(call := Call())
        call.id, call.name = call.id or call_id, call.name or name
        call.extra_content = delta.get("extra_content") or call.extra_content
        if fragment:
            call.fragments.append(fragment)
        # A fragment with no index continues the latest call.
        self._by_index[index] = self._by_index[None] = call
        if call_id:
            self._by_id[index, call_id] = call
