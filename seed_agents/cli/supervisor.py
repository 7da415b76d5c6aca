"""Run services side by side, each in a child process that never outlives this one."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import NoReturn

from seed_agents.cli.checks import LaunchError
from seed_agents.cli.services import Service

_STOP_SECONDS = 5


def interrupt_on_sigterm() -> None:
    """SIGTERM then unwinds the stack as Ctrl-C does, so both release what is held."""

    def interrupt(*_: object) -> None:
        # A signal to the whole group reaches a child twice: directly, and from its parent.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)


def supervise(services: Sequence[Service], on_ready: Callable[[list[str]], None]) -> NoReturn:
    """Run until interrupted or until a service stops. `on_ready` is given their links once all answer."""
    with running(services) as children:
        links: dict[Child, str] = {}
        while True:
            speaking = wait([child.reports for child in children])
            for child in children:
                if child.reports in speaking:
                    links[child] = child.link()
            if len(links) == len(children):
                on_ready([links[child] for child in children])


@contextmanager
def running(services: Sequence[Service]) -> Iterator[list["Child"]]:
    # Tried here first so that the same mistake always gets the same message, before anything slow begins.
    with ExitStack() as claims:
        for service in services:
            claims.enter_context(service.claim())
    children: list[Child] = []
    try:
        children.extend(Child(service) for service in services)
        yield children
    finally:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS + services[0].settings.seconds_to_drain
        for child in children:
            child.process.join(max(0, deadline - time.monotonic()))
            child.process.kill()
            child.process.join()


class Child:
    def __init__(self, service: Service) -> None:
        self._title = service.title
        spawn = multiprocessing.get_context("spawn")
        self.reports, sender = spawn.Pipe(duplex=False)
        self.process = spawn.Process(target=_run_child, args=(service, sender))
        # Ctrl-C reaches every process of the terminal. The child inherits this, and waits for our SIGTERM.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
        sender.close()

    def link(self) -> str:
        """Wait until the service answers. Asked again, this waits for it to stop, and raises."""
        try:
            report = self.reports.recv()
        except EOFError:
            self.process.join(_STOP_SECONDS)
            code = self.process.exitcode or 0
            how = f"was killed by signal {-code}" if code < 0 else f"stopped with exit code {code}"
            raise LaunchError(f"The {self._title} {how}: see any errors above, then start again.") from None
        if isinstance(report, LaunchError):
            raise report
        return report


def _run_child(service: Service, reports: Connection) -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError):
        interrupt_on_sigterm()
        threading.Thread(target=_stop_with_parent, daemon=True).start()
        try:
            service.run(reports.send)
        except LaunchError as error:
            # The parent answers with SIGTERM, which would interrupt this process's exit with a traceback.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            reports.send(error)


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    os._exit(1)
