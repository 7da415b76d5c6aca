"""The short form of `make faults`."""

import json
import subprocess
import sys
from pathlib import Path

from tests.faults.people import KINDS


def test_nothing_is_lost_doubled_or_stranded():
    options = "--databases postgres sqlite --kills 3 --answers 1 --workers 2 --people 4 --outage 0.5"
    command = [sys.executable, "-m", "tests.faults.storm", *options.split()]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    postgres, sqlite = map(json.loads, done.stdout.splitlines())
    for figures in (postgres, sqlite):
        assert all(figures[name] for name in (*KINDS, "kills", "full_disks", "resends"))
