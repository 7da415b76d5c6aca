"""The tests' scripted model in a process of its own, so that its work is counted for nobody.

A message tells it what to do: see `stream` and `read_file`. To anything else it says `REPLY`.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from tests.support.model_script import Reply, Request, ToolCall
from tests.support.model_server import scripted_model

NAME = "scripted"
TOKEN_CHARACTERS = 4
REPLY = (
    "Here is **what I found**, in [the notes](https://example.com/notes) and in `garden.md`:\n\n"
    + "- Sow the beans once the soil is warm, a hand apart, and water them *well* for a week.\n" * 5
    + "\nThat should keep the beds busy until the end of the summer, if the rain holds.\n\n"
)
"""About 600 bytes of markdown."""


def stream(tokens: int, per_second: int) -> str:
    """The message that gets `streamed_text(tokens)` at this rate, or at once for 0."""
    return f"Stream {tokens} tokens at {per_second} a second."


def streamed_text(tokens: int) -> str:
    return "".join(islice(cycle(REPLY), tokens * TOKEN_CHARACTERS))


def read_file(path: str, times: int) -> str:
    """The message that gets this many calls to read a memory file, and then `REPLY`."""
    return f"Read {path} {times} times."


@contextmanager
def running_model() -> Iterator[str]:
    """The base URL of a `custom` provider that has the model `NAME`."""
    with subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[1],
    ) as process:
        assert process.stdout
        yield process.stdout.readline().strip()


def _answer(request: Request) -> Reply:
    # Servers add notes of their own as user messages, so all since the last reply is searched.
    said = ""
    for message in reversed(request.messages):
        if message["role"] != "user":
            break
        said += str(message["content"])
    if asked := re.search(r"Stream (\d+) tokens at (\d+) a second", said):
        return Reply(streamed_text(int(asked[1])), chunk=TOKEN_CHARACTERS, rate=int(asked[2]))
    if asked := re.search(r"Read (\S+) (\d+) times", said):
        call = ToolCall("read", {"address": f"~/memory/{asked[1]}"})
        return Reply(calls=[call] * int(asked[2]), chunk=1000)
    return Reply(REPLY, chunk=1000)


def _serve() -> None:
    def answer_and_forget(request: Request) -> Reply:
        model.requests.clear()
        model.turns.clear()
        return _answer(request)

    model = scripted_model(default=answer_and_forget, names=(NAME,))
    print(model.base_url, flush=True)
    # It ends when its parent closes the pipe, or dies.
    sys.stdin.read()


if __name__ == "__main__":
    _serve()
