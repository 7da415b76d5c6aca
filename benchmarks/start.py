"""How long `seed-agents` takes to answer, with its site built and on a data folder that it has run on."""

import time
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import ProcessTree
from benchmarks.table import figure, print_table
from seed_agents.cli.supervisor import interrupt_on_sigterm
from tests.support.product import Product

STARTS = 3


def main() -> None:
    interrupt_on_sigterm()
    with TemporaryDirectory() as folder:
        _first, *warm = [_start(folder) for _ in range(1 + STARTS)]
    seconds, cpu = map(median, zip(*warm, strict=True))
    print_table(
        ["Warm start", "Ours", "Target"],
        [
            ["Until both answer", figure(seconds, "s"), "≤ 3 s"],
            ["CPU of all processes", figure(cpu, "s"), ""],
        ],
    )


def _start(folder: str) -> tuple[float, float]:
    began = time.perf_counter()
    with Product(folder) as product:
        return time.perf_counter() - began, ProcessTree(product.process.pid).cpu_seconds()


main()
