"""Runs the editor's own module, in Deno since that reads TypeScript."""

import json
import os
import random
import subprocess

from deno import find_deno_bin

from tests.support.sdk import ROOT

SCRIPT = """
import { joinLike, linesOf } from "./components/seed_agents_ui/browser/line_endings.ts";
const cases = await new Response(Deno.stdin.readable).json();
console.log(JSON.stringify(cases.map(([source, edited]) => joinLike(source, linesOf(edited)))));
"""


def saved(cases):
    """What is saved when each source is edited into the text beside it."""
    done = subprocess.run(
        [find_deno_bin(), "eval", "--no-lock", "--cached-only", "--node-modules-dir=manual", SCRIPT],
        input=json.dumps(cases),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
        env=os.environ | {"DENO_NO_UPDATE_CHECK": "1"},
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_endings_the_mark_and_the_last_line_are_kept():
    cases = {
        ("", "a\nb"): "a\nb",
        ("\ufeffa\r\nb", "a\nnew\nb"): "\ufeffa\r\nnew\r\nb",
        ("a\rb\r", "b\n"): "b\r",
        ("a\nb\r\nc\n", "a\nbee\nc\n"): "a\nbee\r\nc\n",
        ("x\nab\r\nac\ny\r\n", "X\nac\ny\n"): "X\nac\ny\r\n",
        ("a\rb\nc\n", "a\n\nb\nc\n"): "a\r\r\nb\nc\n",
    }
    assert saved(list(cases)) == list(cases.values())


def test_untouched_lines_keep_their_own_endings():
    chance, cases, untouched = random.Random(7), [], []
    for _ in range(300):
        lines = [
            f"line {number}" + chance.choice(["\n", "\r\n", "\r"]) for number in range(chance.randrange(40))
        ]
        kept = [line for line in lines if chance.random() < 0.8]
        edited = "".join("new\n" * chance.choice([0, 0, 0, 1, 3]) + line.rstrip() + "\n" for line in kept)
        cases.append(("".join(lines), edited))
        untouched.append(kept)
    for text, (_, edited), kept in zip(saved(cases), cases, untouched, strict=True):
        assert text.splitlines() == edited.splitlines()
        assert [line for line in text.splitlines(keepends=True) if line.startswith("line")] == kept
