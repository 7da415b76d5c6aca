"""`seed-agents chat` in a child process, on pipes or on a terminal."""

import os
import pty
import select
import subprocess
import termios

from seed_agents.cli.chat.screen import plain
from tests.support.product import SEED_AGENTS

PATIENCE = 90


def _environment(**added):
    return {name: value for name, value in os.environ.items() if not name.startswith("SEED_AGENT")} | added


def start_piped(*arguments, command="chat", **env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([SEED_AGENTS, command, *map(str, arguments)], env=_environment(**env), **pipes)


def piped(*arguments, stdin=b"", **env):
    """The exit status, stdout and stderr."""
    with start_piped(*arguments, **env) as process:
        out, err = process.communicate(stdin, PATIENCE)
    return process.returncode, out.decode(), err.decode()


class Terminal:
    def __init__(self, *arguments):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 120))
        self.process = subprocess.Popen(
            # It makes the terminal the process's own, so that Ctrl-C becomes a signal.
            ["setsid", "--ctty", SEED_AGENTS, "chat", *map(str, arguments)],
            env=_environment(TERM="xterm", PROMPT_TOOLKIT_NO_CPR="1"),
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)
        self.raw, self._read_to = b"", 0

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def send(self, line):
        self.expect("›")
        self.type(f"{line}\r")

    def expect(self, wanted):
        """Waits for it in what has been shown since the last wait."""
        while (at := (shown := plain(self.raw.decode(errors="ignore"))).find(wanted, self._read_to)) < 0:
            assert select.select([self._ours], [], [], PATIENCE)[0], f"No {wanted!r} in:\n{shown}"
            try:
                self.raw += os.read(self._ours, 65536)
            except OSError:
                raise AssertionError(f"It ended with no {wanted!r} in:\n{shown}") from None
        self._read_to = at + len(wanted)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
