"""Reading from a person. Loading it takes a while, so a command that only answers does not."""

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.output import create_output
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.shortcuts.choice_input import ChoiceInput

from seed_agents.cli.chat.screen import one_line
from seed_agents.client.completion import Offer, completions
from seed_agents.protocol.records import SessionInfo


class Interrupted(Exception):
    """Ctrl-C at a prompt. A `KeyboardInterrupt` would end the event loop."""


class Keyboard(Completer):
    def __init__(self) -> None:
        self.offers: Sequence[Offer] = ()
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.newline(copy_margin=False))
        self._messages = PromptSession[str](
            [("bold", "› ")],
            completer=self,
            key_bindings=keys,
            prompt_continuation="  ",
            interrupt_exception=Interrupted,
            output=create_output(sys.stderr),
        )

    async def message(self) -> str:
        """Ctrl-C drops what was typed. Ctrl-D, or Ctrl-C with nothing typed, raises `EOFError`."""
        try:
            return await self._messages.prompt_async(handle_sigint=False)
        except Interrupted:
            if self._messages.default_buffer.text:
                return ""
            raise EOFError from None

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        for start, text, hint in completions(line, self.offers):
            yield Completion(
                one_line(text) + " " * text.endswith(" "), start - len(line), None, one_line(hint)
            )


async def answer(prompt: str) -> str | None:
    """None if the person pressed Ctrl-C or Ctrl-D."""
    session = PromptSession[str](prompt, interrupt_exception=Interrupted, output=create_output(sys.stderr))
    # Keys that were pressed before the question was shown must not answer it.
    with session.input.raw_mode():
        session.input.read_keys()
    try:
        with patch_stdout(raw=True):
            return await session.prompt_async(handle_sigint=False)
    except (Interrupted, EOFError):
        return None


async def choose_chat(sessions: Sequence[SessionInfo]) -> str:
    def label(session: SessionInfo) -> str:
        when = datetime.fromtimestamp(session.updated_at / 1000)
        return f"{when:%b %d %H:%M}  {one_line(session.title or 'New chat')}"

    options = [(each.id, label(each)) for each in sessions]
    choice = ChoiceInput(message="Go on with which chat?", options=options, interrupt_exception=EOFError)
    return await choice.prompt_async()
