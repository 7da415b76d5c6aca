"""Runs the `seed-agents` command in a fork of a process that has loaded the server's code.

Loading is nine tenths of a server's start, and the tests start a great many.
"""

import multiprocessing
import os
import sys
from importlib import import_module
from unittest.mock import patch

from seed_agents.cli import main, supervisor
from seed_agents.cli.services import AgentsServer

_WARM = "tests.support.warm"
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([_WARM])


class Forked:
    """As much of `subprocess.Popen` as the tests use. `adjust` is called in the fork, before the command."""

    def __init__(self, arguments, env, stderr, adjust=None):
        reading, writing = _FORKS.Pipe(duplex=False)
        with reading, writing:
            self._process = _FORKS.Process(target=_run, args=(arguments, env, writing, stderr.name, adjust))
            self._process.start()
            self.stdout = os.fdopen(os.dup(reading.fileno()))
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, timeout):
        self._process.join(timeout)
        assert self._process.exitcode is not None, "The command did not stop."
        return self._process.exitcode


def fork_the_server():
    """For `adjust`: the supervisor's agents server is a fork too. Its site still loads afresh."""
    plain = supervisor.Child

    def child(service):
        context = multiprocessing.get_context("fork" if isinstance(service, AgentsServer) else "spawn")
        with patch.object(multiprocessing, "get_context", return_value=context):
            return plain(service)

    supervisor.Child = child


def _run(arguments, env, stdout, stderr_path, adjust):
    os.setsid()
    os.dup2(stdout.fileno(), 1)
    os.dup2(os.open(stderr_path, os.O_WRONLY | os.O_APPEND), 2)
    stdout.close()
    # The parent keeps quiet about an ImportError there, and every start would then be slow.
    import_module(_WARM)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments
    if adjust:
        adjust()
    main()
