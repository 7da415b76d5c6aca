"""One node process for the whole run, which checks blobs with Seed's own package."""

import json
import subprocess
import threading
from base64 import b64encode
from functools import cache
from pathlib import Path

_turn = threading.Lock()


@cache
def _node():
    """It ends when this process does, as its input closes."""
    script = Path(__file__).with_suffix(".mjs")
    return subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def verdicts(blobs):
    """For each (cid, bytes): `{"fault": why}` or `{"commentId": id or None}`."""
    if not blobs:
        return []
    with _turn:
        print(
            json.dumps([[cid, b64encode(data).decode()] for cid, data in blobs]),
            file=_node().stdin,
            flush=True,
        )
        answer = _node().stdout.readline()
    assert answer, "The node process ended."
    return json.loads(answer)
