"""Wraps a command in bubblewrap, so that it sees the system's programs and nothing else of this machine."""

import asyncio
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from seed_agents.server.sandbox.limits import Limits

WORKSPACE = "/workspace"
BIN = "/sandbox/bin"
PYTHON = f"{BIN}/python3"
"""The server's own interpreter and standard library, without its packages."""
GUEST_ID = 1000
STAND_IN_ID = 65530
"""Who code runs as when the server is root. No distribution gives this id to an account."""
PROBE_SECONDS = 20

# Not all of /usr: containers keep applications in /usr/src, and some systems keep homes and settings there.
_PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SYSTEM = [
    *(Path(base, name) for base in ("/", "/usr", "/usr/local") for name in _PROGRAMS),
    *(Path("/etc", name) for name in ("alternatives", "ld.so.cache")),
]
_FOR_NETWORK = [
    Path("/etc", name)
    for name in (
        "resolv.conf",
        "ssl/certs",
        "ssl/cert.pem",
        "ca-certificates",
        "pki/ca-trust",
        "pki/tls/certs",
    )
]
_ENVIRONMENT = {
    "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "USER": "agent",
    "LANG": "C.UTF-8",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
}
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--die-with-parent", "--cap-drop", "ALL"),
    *("--uid", GUEST_ID, "--gid", GUEST_ID, "--hostname", "sandbox"),
)


@dataclass(frozen=True)
class NoJail:
    reason: str
    """Why not, and how to get one."""
    code: str = "runtime-error"
    """For health's `codeExecReasonCode`."""


@dataclass(frozen=True)
class Jail:
    bwrap: str

    @property
    def stand_in(self) -> int | None:
        """The user who must own the workspace, if that is not the server's."""
        return STAND_IN_ID if os.geteuid() == 0 else None

    def command(
        self,
        argv: Sequence[str],
        *,
        limits: Limits,
        read_only: Iterable[Path] = (),
        programs: Iterable[Path] = (),
        hidden: Iterable[Path] = (),
        files: Mapping[str, int] = {},
        workspace: Path | None = None,
        network: bool = False,
        environment: Mapping[str, str] = {},
    ) -> list[str]:
        """The command that runs `argv` in the jail, where `limits.memory_bytes` applies to each process.

        `read_only` paths appear where they are, `programs` on PATH, and `files` maps a path in the jail to a
        descriptor that holds its content. `hidden` folders are emptied if a system folder holds them.

        Start it from the event loop, because it dies with the thread that starts it, and with
        `start_new_session=True`: killing that process group ends everything in the jail.
        """
        shared = [*_python_files(), *read_only, *(_FOR_NETWORK if network else ())]
        binds = [
            *(("--ro-bind", path, path) for path in shared if path.exists() and not _is_system(path)),
            *(("--ro-bind", path, f"{BIN}/{path.name}") for path in programs),
            *([("--bind", workspace, WORKSPACE)] if workspace else []),
        ]
        launcher: list[object] = []
        if self.stand_in:
            launcher, binds = self._as_stand_in(binds)
        words = [
            # The jail's first process is a copy of bubblewrap, whose environment the code can read.
            *("/usr/bin/env", "-i", *launcher, self.bwrap, *_ISOLATION),
            *(["--share-net"] if network else []),
            *_system_mounts(),
            *("--proc", "/proc", "--dev", "/dev"),
            *_each(("--size", limits.scratch_bytes, "--tmpfs", path) for path in ("/tmp", "/dev/shm")),
            *_each(binds),
            *_each(("--tmpfs", path, "--remount-ro", path) for path in _to_empty(hidden)),
            *_each(("--symlink", _interpreter(), path) for path in (PYTHON, f"{BIN}/python")),
            *_each(("--ro-bind-data", descriptor, path) for path, descriptor in files.items()),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE if workspace else "/tmp"),
            *_each(("--setenv", *variable) for variable in {**_ENVIRONMENT, **environment}.items()),
            # bubblewrap's own --new-session would take its first process out of the group that we kill.
            *("--", "setsid", "nice", "prlimit", f"--data={limits.memory_bytes}", "--core=0"),
            *(f"--nproc={limits.processes}", f"--fsize={limits.file_bytes}", "--", *argv),
        ]
        return [str(word) for word in words]

    def complaint(self, argv: Sequence[str], *programs: Path) -> str | None:
        """Why a trusted command fails in the jail, or None if it works. It blocks."""
        command = self.command(argv, limits=Limits(), programs=programs)
        try:
            trial = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return type(error).__name__
        if trial.returncode == 0:
            return None
        return trial.stderr.decode(errors="replace").strip()[-200:] or f"status {trial.returncode}"

    def _as_stand_in(self, binds: list[tuple]) -> tuple[list[object], list[tuple]]:
        """Code mapped to root would ignore the process limit and own /dev/null, so root steps down first.

        The stand-in cannot enter root's folders, so an outer mount namespace lays them out within its reach.
        """
        launcher = [
            *(self.bwrap, "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--chdir", "/"),
            # A parent's death cannot signal another user's process, but the end of a PID namespace can.
            *("--die-with-parent", "--unshare-pid", "--proc", "/proc"),
            # Linux lets the inner jail mount its own /proc only if a complete one is mounted out here.
            *("--bind", "/proc", "/tmp/proc"),
            *_each((how, source, f"/tmp/{n}") for n, (how, source, _) in enumerate(binds)),
            *("--", "/usr/bin/setpriv", f"--reuid={STAND_IN_ID}", f"--regid={STAND_IN_ID}", "--clear-groups"),
        ]
        return launcher, [(how, f"/tmp/{n}", target) for n, (how, _, target) in enumerate(binds)]


async def find_jail() -> Jail | NoJail:
    """Whether bubblewrap works here. It is tried once in a process."""
    return await asyncio.to_thread(_probe)


@cache
def _probe() -> Jail | NoJail:
    if sys.platform != "linux":
        return NoJail(
            "They need bubblewrap, which only Linux has. Run the server on Linux or in a virtual machine.",
            "unsupported-platform",
        )
    if (bwrap := shutil.which("bwrap")) is None:
        return NoJail("Install bubblewrap (for example `apt install bubblewrap`) and restart the server.")
    jail = Jail(bwrap)
    if (complaint := jail.complaint([PYTHON, "-S", "-c", ""])) is None:
        return jail
    return NoJail(
        f"bubblewrap could not start ({complaint}). It must be version 0.8 or later, and free to create "
        "user namespaces, which containers and AppArmor often forbid. Restart the server after fixing that."
    )


def _each(options: Iterable[tuple]) -> Iterator[object]:
    return (word for option in options for word in option)


def _is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


@cache
def _system_mounts() -> list[object]:
    return [
        *_each(
            ("--symlink", path.readlink(), path) if path.is_symlink() else ("--ro-bind", path, path)
            for path in _SYSTEM
            if path.exists()
        )
    ]


@cache
def _interpreter() -> Path:
    # In a virtual environment made with copies, `sys.executable` leads nowhere near the standard library.
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@cache
def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


@cache
def _python_files() -> list[Path]:
    """Not the whole prefix, which may be ~/.local or hold other projects."""
    libraries = _standard_library().parent
    shared_objects = [] if _is_system(libraries) else sorted(libraries.glob("lib*.so*"))
    return [_interpreter(), _standard_library(), *shared_objects]


def _to_empty(hidden: Iterable[Path]) -> list[Path]:
    folders = [path for path in map(Path.resolve, hidden) if _is_system(path)]
    return [path for path in (*folders, _standard_library() / "site-packages") if path.is_dir()]
