"""Separates reasoning that a model writes between tags from the answer that follows."""

from typing import Literal

# Only spaces and the start of a tag are ever held, but a model can get stuck writing spaces.
_MAX_HELD = 256


class ThinkTags:
    """Tags count only at the very start: later ones are the model writing about tags.

    The result does not depend on where chunks are cut. Blank lines before the answer are dropped.
    """

    def __init__(self, opening: str, closing: str) -> None:
        self._opening, self._closing = opening, closing
        self._state: Literal["start", "thinking", "after", "answer"] = "start"
        self._held = ""

    def feed(self, chunk: str) -> tuple[str, str]:
        """The reasoning and the answer text that are certain now."""
        if self._state == "answer":
            return "", chunk
        text, thought = self._held + chunk, ""
        if self._state == "start":
            if text.lstrip().startswith(self._opening):
                self._state, text = "thinking", text.lstrip().removeprefix(self._opening)
            elif not self._opening.startswith(text.lstrip()):
                self._state = "after"
        if self._state == "thinking":
            thought, closed, text = text.partition(self._closing)
            if closed:
                self._state = "after"
            else:
                starts = (self._closing[:size] for size in range(len(self._closing), -1, -1))
                text = next(start for start in starts if thought.endswith(start))
                thought = thought.removesuffix(text)
        if self._state == "after" and text.strip():
            self._state, self._held = "answer", ""
            return thought, text.lstrip("\r\n")
        self._held = text[-_MAX_HELD:]
        return thought, ""

    def flush(self) -> tuple[str, str]:
        """What was held in case it became a tag."""
        return (self._held, "") if self._state == "thinking" else ("", self._held.strip())
