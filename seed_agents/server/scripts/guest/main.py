"""One script in QuickJS. Each line of JSON on stdin is answered by one on stdout.

The first line holds the script and its limits, and each later one settles a call on `ctx`. An answer
says what the script did until it could go no further.
"""

import json
import os
import re
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

HERE = Path(__file__).parent
# The process starts without site-packages, which saves time and lets the sandbox hide them.
sys.path += [str(HERE), sys.argv[1]]

import _quickjs as quickjs  # noqa: E402  # pyright: ignore[reportMissingImports]
from lint import problems_in  # noqa: E402  # pyright: ignore[reportMissingImports]

# JSON.stringify escapes a surrogate only when it stands alone, and UTF-8 cannot carry those.
LONE_SURROGATE = re.compile(r"(\\\\)|\\ud[89a-f][0-9a-f]{2}")


class Guest:
    def __init__(self, limits: dict[str, int]) -> None:
        self._limits = limits
        self._effects: list[str] = []
        self._news: dict[str, str] = {}
        self._effect_count = self._effect_bytes = 0

    def new_context(self) -> Any:
        context = quickjs.Context()
        context.set_memory_limit(self._limits["memoryBytes"])
        context.set_max_stack_size(self._limits["stackBytes"])
        return context

    def serve(self, opening: dict[str, Any]) -> None:
        self._allow_computing()
        if opening["checkOnly"] and (problems := problems_in(opening["source"], self.new_context)):
            self._end({"problems": problems})
        context = self.new_context()
        context.add_callable("report", self._report)
        context.eval_bytecode(context.compile((HERE / "text.js").read_text(), "runtime"))
        realm = context.eval_bytecode(context.compile((HERE / "realm.js").read_text(), "runtime"))
        try:
            source = opening.pop("source")
            advance = realm(json.dumps(opening))
            context.module(source)
            advance()
            while True:
                while context.execute_pending_job():
                    pass
                # With no room left, QuickJS drops a waiting continuation and says nothing. This raises.
                context.eval("void new ArrayBuffer(65536)")
                self._answer()
                if not (line := sys.stdin.buffer.readline()):
                    return
                self._allow_computing()
                advance(line.decode())
        except (quickjs.JSException, MemoryError) as error:
            message = str(error).partition("\n")[0]
            out_of_memory = message in ("", "null") or "out of memory" in message
            self._end({"exceeded": "memory"} if out_of_memory else {"error": {"message": message}})

    def _allow_computing(self) -> None:
        # QuickJS's own timer is not consulted inside built-ins. Nothing handles this signal, so it kills.
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, self._limits["cpuSeconds"])

    def _report(self, kind: str, text: str) -> None:
        if "outcome" in self._news:
            return
        if "\\ud" in text:
            text = LONE_SURROGATE.sub(lambda found: found[1] or "\ufffd", text)
        size = len(text.encode())
        if kind == "effect":
            self._effect_count += 1
            self._effect_bytes += size
            limits = self._limits
            if self._effect_count > limits["journalEntries"] or self._effect_bytes > limits["journalBytes"]:
                self._end({"exceeded": "journal"})
            self._effects.append(text)
        elif size > self._limits["resultBytes"]:
            self._end({"exceeded": "result"})
        else:
            self._news[kind] = text

    def _answer(self) -> None:
        fields = {**self._news, "effects": f"[{','.join(self._effects)}]"}
        line = "{" + ",".join(f'"{name}":{text}' for name, text in fields.items()) + "}\n"
        sys.stdout.buffer.write(line.encode())
        sys.stdout.buffer.flush()
        self._effects, self._news = [], {}

    def _end(self, outcome: dict[str, Any]) -> NoReturn:
        """Leaves at once, since the script could catch an exception."""
        self._effects, self._news = [], {"outcome": json.dumps(outcome)}
        self._answer()
        os._exit(0)


if first_line := sys.stdin.buffer.readline():
    request = json.loads(first_line)
    Guest(request.pop("limits")).serve(request)
