"""Measures our agents server and a peer, a row at a time. Both must be on this machine, as the model is."""

import argparse
import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from benchmarks.model import running_model
from benchmarks.server.rows import ROWS, Figures, Subject
from benchmarks.table import figure, print_table, ratio
from seed_agents.cli.supervisor import interrupt_on_sigterm
from seed_agents.client import AgentsClient, KeyPair
from tests.support.product import Command, free_ports

PATIENCE_SECONDS = 300


def main() -> None:
    options = _options()
    interrupt_on_sigterm()
    with ExitStack() as stack:
        model_url = stack.enter_context(running_model())
        servers = [(options.url, options.pid) if options.url else _start_ours(stack)]
        servers += [(options.peer, options.peer_pid)] if options.peer else []
        runner = stack.enter_context(asyncio.Runner())
        subjects = []
        for url, pid in servers:
            client = AgentsClient(url, KeyPair.generate())
            stack.callback(runner.run, client.aclose())
            subjects.append(runner.run(Subject.warmed_up(client, model_url, pid)))
        columns = ["Server", "Ours", "Peer", "Ratio", "Target"] if options.peer else ["Server", "Ours"]
        print_table(columns, _measured(runner, subjects, options.rows or list(ROWS)))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.server", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default, all")
    parser.add_argument("--url", help="a running server to measure; by default, ours is started")
    parser.add_argument("--pid", type=int, help="its process, for CPU and memory")
    parser.add_argument("--peer", metavar="URL", help="a running server to compare it with")
    parser.add_argument("--peer-pid", type=int, metavar="PID", help="its process, for CPU and memory")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown.pop()}: choose from {', '.join(ROWS)}")
    return options


def _start_ours(stack: ExitStack) -> tuple[str, int]:
    """On a data folder that it has run on before, as at every start but the first."""
    arguments = ["server", "--port", *free_ports(1), "--data-dir", stack.enter_context(TemporaryDirectory())]
    with Command(*arguments) as first:
        first.read_link()
    command = stack.enter_context(Command(*arguments))
    return command.read_link(), command.process.pid


def _measured(runner: asyncio.Runner, subjects: list[Subject], names: list[str]) -> Iterator[list[str]]:
    known: list[Figures] = [{} for _ in subjects]
    for name in (each for each in ROWS if each in names):
        row = ROWS[name]
        for subject, figures in zip(subjects, known, strict=True):
            if name not in figures:
                figures |= runner.run(asyncio.wait_for(row.measure(subject), PATIENCE_SECONDS))
        values = [figures[name] for figures in known]
        comparison = [ratio(*values), f"≤ {row.target:g}"] if values[1:] else []
        yield [row.label, *(figure(value, row.unit) for value in values), *comparison]


main()
