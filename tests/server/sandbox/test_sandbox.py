"""What holds in the jail and in the Python subset alike."""

import asyncio
import json
import sys

import psutil
import pytest

from seed_agents.server.sandbox import console, jail, subset
from seed_agents.server.sandbox.sandbox import Job, Limits, Sandbox
from tests.support.processes import all_end, appears

SPIN = "open('started', 'w').close()\nwhile True: pass"


async def test_output_errors_and_status(either):
    outcome = await either.run("import sys\nprint('héllo')\nprint('careful', file=sys.stderr)\n1 / 0")
    assert (outcome.exit_code, outcome.stdout, outcome.truncated) == (1, "héllo\n", False)
    assert outcome.stderr.startswith("careful\n")
    assert "line 4" in outcome.stderr
    assert "ZeroDivisionError" in outcome.stderr
    assert "SyntaxError" in (await either.run("def (")).stderr


async def test_large_code_and_code_as_windows_saves_it(either):
    assert await either.output(f"print(len('{'x' * 300_000}'))") == "300000\n"
    assert await either.output("\ufeffif True:\r\n    print('a')\r\n") == "a\n"


async def test_changes_to_the_workspace_are_listed(either):
    (either.workspace / "notes").mkdir()
    for name in ("kept", "notes/edited", "removed"):
        (either.workspace / name).write_text("old")
    outcome = await either.run(
        "from pathlib import Path\n"
        "print(Path('/workspace/kept').read_text())\n"
        "Path('notes/edited').write_text('new')\n"
        "Path('notes/회의록 #2.txt').write_text('spring')\n"
        "Path('removed').unlink()"
    )
    assert (outcome.stdout, outcome.stderr) == ("old\n", "")
    assert outcome.changes == [
        ("notes/edited", "modified"),
        ("notes/회의록 #2.txt", "added"),
        ("removed", "removed"),
    ]
    assert (either.workspace / "notes/회의록 #2.txt").read_text() == "spring"


async def test_modules_in_the_workspace_can_be_imported(either):
    (either.workspace / "helpers.py").write_text("answer = 42")
    outcome = await either.run("import helpers\nprint(helpers.answer)")
    assert (outcome.stdout, outcome.changes) == ("42\n", [])


async def test_other_files_are_out_of_reach(either, tmp_path):
    secret = tmp_path / "private" / "secret"
    secret.write_text("blue-heron")
    (either.workspace / "absolute").symlink_to(secret)
    (either.workspace / "relative").symlink_to("../secret")
    for path in (str(secret), "../secret", "/workspace/../secret", "absolute", "relative"):
        outcome = await either.run(f"print(open({path!r}).read())\n")
        assert (outcome.exit_code, outcome.stdout) == (1, "")
        await either.run(f"open({path!r}, 'w').write('changed')")
    assert secret.read_text() == "blue-heron"


async def test_time_runs_out_and_what_was_done_is_reported(either):
    outcome = await either.run(f"print('begun')\n{SPIN}", seconds=1.5)
    assert (outcome.exit_code, outcome.stopped) == (137, "ran for longer than 1.5 s")
    assert (outcome.stdout, outcome.changes) == ("begun\n", [("started", "added")])
    assert (await either.run("import time\ntime.sleep(600)", seconds=0.2)).stopped


async def test_memory_and_file_size_are_limited(either):
    assert "MemoryError" in (await either.run("x = 'a' * 300_000_000")).stderr
    outcome = await either.run("with open('big', 'w') as f:\n  for _ in range(30): f.write('a' * 100_000)")
    assert "OSError" in outcome.stderr
    assert (either.workspace / "big").stat().st_size <= 2 * 1024 * 1024


async def test_long_output_keeps_both_ends_and_a_flood_is_stopped(either):
    outcome = await either.run("for n in range(50_000): print('línea', n)")
    assert (outcome.exit_code, outcome.truncated) == (0, True)
    assert outcome.stdout.startswith("línea 0\n")
    assert outcome.stdout.endswith("línea 49999\n")
    assert "bytes left out" in outcome.stdout
    assert len(outcome.stdout.encode()) <= console.KEPT_BYTES
    assert (await either.run("while True: print('y' * 100_000)")).stopped == "printed more than 64 MiB"


async def test_the_tail_arrives_while_the_code_runs(either):
    tails = []

    def on_tail(tail):
        tails.append(tail)
        if tail.endswith("é999\n"):
            (either.workspace / "seen").touch()

    outcome = await either.run(
        "import pathlib, time\n"
        "for n in range(1000): print(f'é{n}')\n"
        "while not pathlib.Path('seen').exists(): time.sleep(0.01)",
        on_tail=on_tail,
    )
    assert tails[-1] == outcome.stdout[-2000:]
    assert len(tails) <= outcome.seconds / console.TAIL_SECONDS + 1


async def test_cancelling_ends_the_code(either):
    earlier = set(psutil.Process().children(recursive=True))
    running = asyncio.create_task(either.run(SPIN))
    await appears(either.workspace / "started")
    processes = set(psutil.Process().children(recursive=True)) - earlier
    assert processes
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    await all_end(processes)


async def test_a_cancellation_at_any_moment_leaves_nothing_behind(either):
    await either.output("pass")
    me = psutil.Process()
    earlier, descriptors = set(me.children()), me.num_fds()
    for step in range(25):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(either.run("while True: open('alive', 'w').close()"), step * 0.002)
    await all_end(set(me.children()) - earlier)
    (either.workspace / "alive").unlink(missing_ok=True)
    assert (await either.run("import time\ntime.sleep(0.2)")).changes == []
    assert me.num_fds() <= descriptors + 2


@pytest.mark.parametrize("backend", ["auto", "monty"])
async def test_code_dies_with_its_server(tmp_path, backend):
    program = f"""
import asyncio, pathlib
from seed_agents.server.sandbox.sandbox import Job, Limits, Sandbox
job = Job("python", {SPIN!r}, pathlib.Path({str(tmp_path)!r}), 300)
asyncio.run(Sandbox(Limits(), backend={backend!r}).run(job))
"""
    with psutil.Popen([sys.executable, "-c", program]) as server:
        try:
            await appears(tmp_path / "started")
            processes = server.children(recursive=True)
        finally:
            server.kill()
    try:
        await all_end(processes)
    finally:
        for survivor in filter(psutil.Process.is_running, processes):
            survivor.kill()


async def test_only_so_many_run_at_once(bench_with):
    bench = bench_with(at_once=2)
    code = "touch now.{0}; sleep 0.1; ls now.* | wc -l; rm now.{0}"
    outcomes = await asyncio.gather(*(bench.run(code.format(n), "shell") for n in range(6)))
    assert {int(outcome.stdout) for outcome in outcomes} <= {1, 2}


@pytest.mark.parametrize("prefix", ["", "async "])
async def test_a_result_is_kept_apart_from_what_is_printed(either, prefix):
    source = (
        f"{prefix}def main(input):\n    print('{{\"forged\": 1}}')\n    return {{'echo': input}}\n"
        "if __name__ == '__main__':\n    print('run as a script')"
    )
    outcome = await either.run(source, argument='{"text": "\\"é\\n", "n": null}'.encode())
    assert (outcome.stdout, outcome.stderr) == ('{"forged": 1}\n', "")
    assert json.loads(outcome.returned) == {"echo": {"text": '"é\n', "n": None}}


async def test_a_call_that_cannot_give_a_result_fails(either):
    for source, complaint in [
        ("x = 1", "main"),
        ("def main(input): return {1, 2}", "JSON"),
        ("def main(input): return float('nan')", "JSON"),
    ]:
        outcome = await either.run(source, argument=b"{}")
        assert (outcome.exit_code, outcome.returned) == (1, b"")
        assert complaint in outcome.stderr
    huge = await either.run("def main(input): return 'x' * 9_000_000", argument=b"{}")
    assert huge.stopped == "returned more than 8 MiB"


async def test_the_subset_has_the_modules_it_claims_and_no_other_runtime(bench_with):
    bench = bench_with(backend="monty")
    await bench.output(f"import {', '.join(subset.MODULES)}")
    await bench.output("with open('lines', 'w') as f:\n  for n in range(2000): f.write('a')")
    with pytest.raises(ValueError, match="shell are off"):
        await bench.run("true", "shell")


@pytest.mark.parametrize(
    ("bwrap", "advice"),
    [(None, "apt install bubblewrap"), ("echo 'bwrap: No permissions' >&2; exit 1", "No permissions")],
)
async def test_without_a_working_bubblewrap_python_still_runs(tmp_path, monkeypatch, bwrap, advice):
    if bwrap:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(jail, "_probe", jail._probe.__wrapped__)
    sandbox = Sandbox(Limits())
    outcome = await sandbox.run(Job("python", "print(6 * 7)", tmp_path, 60))
    abilities = await sandbox.abilities()
    assert (outcome.stdout, abilities.runtimes) == ("42\n", ("python",))
    assert advice in abilities.reason
