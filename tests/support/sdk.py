"""Runs JavaScript against Seed's own npm package, the oracle for our bytes."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]

_PRELUDE = """
import { readFileSync } from "node:fs";
const input = JSON.parse(readFileSync(0, "utf8"));
const sdk = (name) => import("@seed-hypermedia/client" + (name ? `/${name}` : ""));
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => new Uint8Array(Buffer.from(text, "hex"));
"""


def require_sdk():
    """Without it a stand-in would only hang up, which the product takes for an outage and waits out."""
    installed = (ROOT / "node_modules/@seed-hypermedia/client").is_dir()
    assert installed, "This test needs @seed-hypermedia/client. Run `npm install` first."


def run_sdk(body, given=None):
    """Runs `body` as an async function that sees `input`, `sdk(subpath)`, `hex` and `unhex`."""
    require_sdk()
    script = f"{_PRELUDE}console.log(JSON.stringify(await (async () => {{ {body} }})()));"
    done = subprocess.run(
        ["node", "--input-type=module", "--eval", script],
        input=json.dumps(given),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
