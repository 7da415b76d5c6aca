"""What only the jail offers, and what it must keep from code that can call the operating system."""

import asyncio
import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from seed_agents.server.sandbox import watchdog
from tests.support.processes import all_end, appears

REPOSITORY = Path(__file__).parents[3]


async def test_each_runtime_works(jailed):
    typescript = 'const n: number = 6 * 7; await Deno.writeTextFile("n.txt", `${n}`); console.log({ n })'
    assert await jailed.output(typescript, "ts") == "{ n: 42 }\n"
    python = (
        "import sqlite3, ssl, zlib, multiprocessing as m\nprint(m.Pool(2).map(abs, [-1]), *open('n.txt'))"
    )
    assert await jailed.output(python) == "[1] 42\n"
    shell = "whoami; pwd; awk '{print $1 + 1}' n.txt; cat; python -c 'print(1)'; echo oh >/dev/stderr; exit 3"
    outcome = await jailed.run(shell, "shell")
    assert (outcome.stdout, outcome.stderr, outcome.exit_code) == ("agent\n/workspace\n43\n1\n", "oh\n", 3)
    assert await jailed.output("\ufeffcd /tmp\r\npwd\r\n", "shell") == "/tmp\n"
    assert (await jailed.run(r"printf 'a\377'", "shell")).stdout == "a\ufffd"


async def test_a_typescript_default_export_is_called(jailed):
    source = (
        "export default async (x: {n: number}) => { console.log(1); setInterval(() => {}, 9); return [x.n] }"
    )
    outcome = await jailed.run(source, "ts", argument=b'{"n": 2}')
    assert (outcome.stdout, json.loads(outcome.returned), outcome.exit_code) == ("1\n", [2], 0)
    assert "default export" in (await jailed.run("const a = 1", "ts", argument=b"{}")).stderr


async def test_the_host_is_out_of_sight(jailed, tmp_path, monkeypatch):
    monkeypatch.setenv("SEED_AGENTS_TEST_SECRET", "blue-heron")
    assert "blue-heron" not in (await jailed.run("env; cat /proc/[0-9]*/environ", "shell")).stdout
    absent = [tmp_path, __file__, sys.prefix + "/pyvenv.cfg", pytest.__file__, "/usr/src", "/var", "/sys"]
    assert await jailed.output(f"import os\nprint(*filter(os.path.exists, {list(map(str, absent))}))") == "\n"
    etc = set((await jailed.output("ls /etc", "shell")).split())
    assert etc <= {"alternatives", "ld.so.cache", "passwd", "group", "hosts"}
    assert await jailed.output("echo /proc/[0-9]*", "shell") == "/proc/1 /proc/2\n"
    packages = "import os, sysconfig\nprint(os.listdir(sysconfig.get_path('purelib')))"
    assert (await jailed.run(packages)).stdout in ("[]\n", "")


async def test_code_runs_on_a_python_without_memfd(jailed, monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    assert await jailed.output("print(6 * 7)") == "42\n"


async def test_a_hidden_folder_among_the_programs_is_empty(bench_with):
    folder = next(Path("/usr/share").glob("*/*")).parent
    assert await bench_with().output(f"ls -A {folder}", "shell")
    assert await bench_with(hidden=(folder,)).output(f"ls -A {folder}", "shell") == ""


async def test_only_the_workspace_and_bounded_scratch_space_are_writable(jailed):
    probe = "for d in / /usr/bin /etc /dev /sandbox /dev/shm /tmp /workspace; do [ -w $d ] && echo $d; done"
    assert (await jailed.output(probe, "shell")).split() == ["/dev/shm", "/tmp", "/workspace"]
    for folder in ("/tmp", "/dev/shm"):
        filling = f"for n in 1 2 3 4 5; do head -c 1000000 /dev/zero > {folder}/$n; done"
        assert "No space left" in (await jailed.run(filling, "shell")).stderr
    assert await jailed.output("[ -O /dev/null ] || grep CapEff /proc/self/status", "shell") == (
        "CapEff:\t0000000000000000\n"
    )


@pytest.mark.parametrize("network", [False, True])
async def test_the_network_is_off_unless_allowed(bench_with, network):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket\nsocket.create_connection(('localhost', {listener.getsockname()[1]}))"
        outcome = await bench_with(network=network).run(code)
    assert outcome.exit_code == (0 if network else 1), outcome.stderr


async def test_the_number_of_processes_is_limited(jailed):
    code = (
        "import subprocess\nstarted = []\n"
        "try:\n  for _ in range(100): started.append(subprocess.Popen(['sleep', '600']))\n"
        "except BlockingIOError: print(len(started))"
    )
    assert 20 < int(await jailed.output(code)) < 40


@pytest.mark.parametrize(
    ("runtime", "code"),
    [
        (
            "shell",
            "for n in 1 2 3; do python -c \"import time; x = 'a' * 10**8; time.sleep(600)\" & done; wait",
        ),
        (
            "python",
            "import mmap, time\nm = mmap.mmap(-1, 3 * 10**8)\nm[::4000] = b'a' * 75_000\ntime.sleep(600)",
        ),
        ("ts", "const kept = new Uint8Array(3e8).fill(1); setInterval(() => kept.length, 1000)"),
    ],
)
async def test_memory_is_limited_for_all_processes_together(jailed, runtime, code):
    assert (await jailed.run(code, runtime)).stopped == "used more than 200 MiB of memory"


async def test_pages_that_processes_share_count_once(jailed):
    code = "import os, time\nx = 'a' * 80_000_000\nos.fork(); os.fork(); time.sleep(0.7)"
    assert (await jailed.run(code)).exit_code == 0


async def test_code_is_stopped_before_the_disk_is_full(jailed, monkeypatch):
    real = shutil.disk_usage(jailed.workspace)

    def usage(_path):
        return real._replace(free=1000 if (jailed.workspace / "filler").exists() else 10**10)

    monkeypatch.setattr(watchdog.shutil, "disk_usage", usage)
    assert "disk" in (await jailed.run("touch filler; sleep 600", "shell")).stopped


@pytest.mark.parametrize("ending", ["exit", "timeout", "cancel"])
async def test_detached_children_end_too(jailed, ending):
    earlier = set(psutil.Process().children(recursive=True))
    code = (
        "trap '' TERM; (setsid sh -c 'touch started; exec sleep 600' >/dev/null 2>&1 &); sleep 600 &\n"
        "until [ -e finish ]; do sleep 0.02; done"
    )
    running = asyncio.create_task(jailed.run(code, "shell", seconds=2 if ending == "timeout" else 60))
    await appears(jailed.workspace / "started")
    processes = set(psutil.Process().children(recursive=True)) - earlier
    if ending == "exit":
        (jailed.workspace / "finish").touch()
    elif ending == "cancel":
        running.cancel()
    await asyncio.wait([running])
    await all_end(processes)


async def test_links_and_special_files_are_neither_followed_nor_listed(jailed, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret").touch(mode=0)
    before = (outside / "secret").stat()
    code = rf"ln -s {outside} dir; ln -s {outside}/secret file; ln -s . loop; mkfifo pipe; touch $'odd\377'"
    assert (await jailed.run(code, "shell")).changes == [("odd\ufffd", "added")]
    after = (outside / "secret").stat()
    assert (after.st_mode, after.st_uid) == (before.st_mode, before.st_uid)


async def test_the_server_can_read_and_delete_whatever_is_left(jailed):
    await jailed.output(
        "import os\n"
        "os.makedirs('locked/inner'); open('locked/inner/note', 'w').write('kept'); open('program', 'w')\n"
        "os.chmod('program', 0o6755)\n"
        "for _ in range(1500): os.mkdir('d'); os.chdir('d')\n"
        "open('bottom', 'w'); os.chdir('/workspace')\n"
        "for path in ('locked/inner/note', 'locked/inner', 'locked', '.'): os.chmod(path, 0)"
    )
    assert (jailed.workspace / "locked/inner/note").read_text() == "kept"
    assert stat.S_IMODE((jailed.workspace / "program").stat().st_mode) == 0o755
    assert await jailed.output("cat locked/inner/note; find . -name bottom | wc -l", "shell") == "kept1\n"
    shutil.rmtree(jailed.workspace)


def test_the_same_holds_for_an_ordinary_user():
    """Root has its own way into the jail, and file modes do not bind it, so it runs these as another."""
    chosen = "each_runtime or out_of_sight or writable or number_of or whatever_is_left or (dies and auto)"
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "-k", chosen]
    command += ["--confcutdir", Path(__file__).parent, Path(__file__).parent]
    with tempfile.TemporaryDirectory() as home:
        if os.geteuid() == 0:
            os.chown(home, 65529, 65529)
            command = [
                *view_for_anyone(),
                "setpriv",
                "--reuid=65529",
                "--regid=65529",
                "--clear-groups",
                *command,
            ]
        environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "USER": "ordinary"}
        finished = subprocess.run(command, env=environment, cwd=REPOSITORY, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "6 passed" in finished.stdout


def view_for_anyone():
    """A mount namespace in which Python and this repository can be reached, even if they are under /root."""
    needed = [Path(sys.base_prefix), Path(sys.prefix), REPOSITORY]
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & stat.S_IXOTH}
    covers = [word for folder in sorted(closed) for word in ("--tmpfs", folder)]
    ways = [word for path in needed for word in ("--dir", path)]
    binds = [word for path in needed for word in ("--ro-bind", path, path)]
    return ["bwrap", "--dev-bind", "/", "/", *covers, *ways, *binds]
