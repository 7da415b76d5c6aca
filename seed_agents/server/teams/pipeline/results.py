"""What a finished child leaves for later stages: its words, its verdict, and what its tools changed."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row

from seed_agents.protocol import cbor
from seed_agents.protocol.model import JsonMap
from seed_agents.protocol.tools import TOOLS
from seed_agents.server.store import events, runs, sessions
from seed_agents.server.store.database import Transaction

HANDOFF_LINES, HANDOFF_CHARACTERS = 20, 4000
CHANGES_CHARACTERS = 20_000
LONGEST_ANSWER = 64_000
NO_EVIDENCE = "NEEDS_MORE_EVIDENCE"
VERDICTS = {
    "test": ("TESTS", "PASS", "FAIL"),
    "verify": ("VERIFY", "PASS", "FAIL"),
    "review": ("VERDICT", "APPROVE", "REQUEST_CHANGES"),
}
"""By stage: the word that starts the line, the good verdict and the bad one."""


@dataclass(frozen=True)
class Result:
    text: str = ""
    problem: str = ""
    """Why the child did not finish."""
    used_tools: bool = False
    changes: str = ""


def result_of(tx: Transaction, child: Row | None) -> Result:
    if child is None:
        return Result(problem="Its chat was deleted.")
    used = list(_tool_uses(tx, child))
    changes = _changes(used)
    if child.status != "succeeded":
        return Result(problem=child.error["message"] if child.error else "It was canceled.", changes=changes)
    looked = any(name != "status" for name, _, _ in used)
    return Result(cut(child.output["text"], LONGEST_ANSWER), "", looked, changes)


def verdict_of(stage: str, result: Result) -> str:
    """The last line that gives one counts. One that repeats both choices does not."""
    word, good, bad = VERDICTS[stage]
    choice = f"({good}|{bad.replace('_', '[_ ]')})"
    line = rf"(?im)^[ \t>#*_`-]*{word}[ *_`]*:[ *_`]*{choice}(?![a-z])(?![ *_`]*(?:[|/]|or\b))"
    given = [each.upper().replace(" ", "_") for each in re.findall(line, result.text, re.ASCII)]
    return given[-1] if given and (given[-1] == bad or result.used_tools) else NO_EVIDENCE


def handoff(result: Result) -> str:
    lines = [line for line in (result.problem or result.text).splitlines() if line.strip()]
    if len(lines) > HANDOFF_LINES:
        lines = [*lines[: HANDOFF_LINES // 2], "[…]", *lines[1 - HANDOFF_LINES // 2 :]]
    return cut("\n".join(lines), HANDOFF_CHARACTERS)


def cut(text: str, most: int) -> str:
    """From the middle, as an answer tends to start with its subject and end with its conclusion."""
    gap = " […] "
    half = (most - len(gap)) // 2
    return text if len(text) <= most else text[:half] + gap + text[-half:]


def joined(texts: Sequence[str], most: int) -> str:
    """If they do not all fit, the long ones are cut alike, so that none crowds out the rest."""
    left = most
    for count, length in zip(range(len(texts), 0, -1), sorted(len(text) + 2 for text in texts), strict=True):
        if length * count > left:
            texts = [cut(text, max(left // count - 2, 200)) for text in texts]
            break
        left -= length
    return cut("\n\n".join(texts), most)


def _tool_uses(tx: Transaction, run: Row) -> Iterator[tuple[str, JsonMap, JsonMap]]:
    """The name, input and output of each call that worked, by the run and those below it."""
    if run.session_id:
        given: dict[str, Any] = {}
        for record in events.between(
            tx, run.session_id, 0, sessions.get(tx, run.session_id).last_seq + 1, whole=False
        ):
            match event := cbor.decode(record)["event"]:
                case {"type": "tool_call", "input": dict(arguments)}:
                    given[event["id"]] = arguments
                case {"type": "tool_result", "output": dict(output)} if "validationErrors" not in output:
                    name, arguments = event["name"], given.pop(event["toolCallId"], {})
                    if name == "call":
                        name, arguments = arguments.get("tool", name), _map(arguments.get("input"))
                    yield name, arguments, output
    for child in sorted(runs.children(tx, run.id), key=lambda each: each.position):
        yield from _tool_uses(tx, child)


def _changes(used: list[tuple[str, JsonMap, JsonMap]]) -> str:
    """There is no diff, so a file shows as it was last written."""
    found: dict[str, str] = {}
    for name, given, output in used:
        if name == "write" and not given.get("dryRun"):
            address, options = given.get("address", ""), _map(given.get("options"))
            how = "Deleted" if options.get("delete") else "Wrote"
            found[address] = (
                f"{how} {address}\n{given.get('content', _in_brief(options) if how == 'Wrote' else '')}"
            )
        elif name not in TOOLS:
            found[line] = (line := f"Called {name} with {_in_brief(given)}")
        for file in output.get("changedFiles", ()):
            match file:
                case {"path": path, "change": change}:
                    found[f"~/memory/{path}"] = f"Code {change} ~/memory/{path}"
    return joined([each.strip() for each in found.values()], CHANGES_CHARACTERS)


def _map(value: Any) -> JsonMap:
    """The log has arguments as the model wrote them."""
    return value if isinstance(value, dict) else {}


def _in_brief(value: JsonMap) -> str:
    return cut(json.dumps(value, ensure_ascii=False, default=repr), 500)
