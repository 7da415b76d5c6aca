"""Answers go to stdout and all else to stderr. None of it can drive the terminal."""

import os
import re
import shutil
import sys
from typing import Literal

_STRING = r"(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]{0,2048}"
_CSI = r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}"
_SHORT = r"\x1b[ -/]{0,8}"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_ESCAPE = re.compile(rf"{_STRING}(?:\x07|\x1b\\|\x9c)|{_CSI}[@-~]|{_SHORT}[0-~]|{_CONTROL}")
_UNFINISHED = re.compile(rf"(?:{_STRING}\x1b?|{_CSI}|{_SHORT})\Z")

Tone = Literal["quiet", "error", "asking"]
_STYLES: dict[Tone, str] = {"quiet": "2", "error": "31", "asking": "1"}


def plain(text: str) -> str:
    return _ESCAPE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(plain(text).split())


def unescaped(markdown: str) -> str:
    """A failed command answers in markdown, but errors are shown as plain text."""
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", markdown)


class Screen:
    def __init__(self) -> None:
        self._held = ""
        """The start of an escape sequence whose end has not arrived."""
        self._mid_line = False
        self._is_shared = sys.stdout.isatty() and sys.stderr.isatty()
        self._has_colour = (
            sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    def stream(self, piece: str) -> None:
        text = self._held + piece
        cut = unfinished.start() if (unfinished := _UNFINISHED.search(text)) else len(text)
        self._held = text[cut:]
        self._write(plain(text[:cut]))

    def end_answer(self) -> None:
        self._write(plain(self._held))
        self._held = ""
        if self._mid_line:
            self._write("\n")

    def note(self, text: str, tone: Tone = "quiet") -> None:
        if self._is_shared:
            self.end_answer()
        styled = f"\x1b[{_STYLES[tone]}m{plain(text)}\x1b[0m" if self._has_colour else plain(text)
        print(styled, file=sys.stderr, flush=True)

    def row(self, mark: str, text: str, tone: Tone = "quiet") -> None:
        line, width = f"{mark} {one_line(text[:2000])}", shutil.get_terminal_size((120, 0)).columns - 1
        self.note(line if len(line) <= width else f"{line[: width - 1]}…", tone)

    def _write(self, text: str) -> None:
        if self._is_shared and not self._mid_line and text.startswith("\n\n"):
            text = text[1:]
        if text:
            self._mid_line = not text.endswith("\n")
            print(text, end="", flush=True)
