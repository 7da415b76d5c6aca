"""Find the compiled frontend: in the wheel, in the user's cache, or by building it there."""

import hashlib
import os
import shutil
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from seed_agents.web.frontend.cache import Shelf, cache_dir
from seed_agents.web.frontend.sources import LOCK_FILES, PACKAGE, fingerprint
from seed_agents.web.frontend.toolchain import BuildError, find_npm, run_tool, toolchain_environment

PACKAGED = PACKAGE / "_web"
_RXCONFIG = "from seed_agents.web.frontend.config import reflex_config\n\nconfig = reflex_config()\n"


@contextmanager
def compiled_frontend() -> Iterator[Path]:
    """A folder that holds the frontend of this installation's sources until the block ends."""
    if PACKAGED.is_dir():
        yield PACKAGED
        return
    with ExitStack() as held:
        try:
            folder = _cached_build(held)
        except OSError as error:
            raise BuildError(
                f"Cannot build the site in {cache_dir()} ({error.strerror}): "
                "set SEED_AGENTS_CACHE_DIR to a folder you can write to."
            ) from error
        yield folder


def ignore_reflex_variables() -> None:
    """`REFLEX_*` variables meant for another app would override our config."""
    for name in [name for name in os.environ if name.lstrip("_").startswith("REFLEX_")]:
        del os.environ[name]


def copy_lock_files(project: Path) -> None:
    """Start a Reflex project from the versions of npm packages that we test with."""
    target = project / LOCK_FILES.name
    target.mkdir(exist_ok=True)
    for file in LOCK_FILES.iterdir():
        shutil.copyfile(file, target / file.name)


@contextmanager
def workspace() -> Iterator[Path]:
    """This installation's Reflex project, for one process at a time. It keeps `node_modules`."""
    name = hashlib.sha256(os.fsencode(PACKAGE)).hexdigest()[:16]
    with Shelf(cache_dir() / "workspaces", keep=8).hold(name) as folder, FileLock(folder / ".lock"):
        yield folder


def export(project: Path, rxconfig: str = _RXCONFIG, env: Mapping[str, str] | None = None) -> None:
    """Compile the site, or the app that another `rxconfig` names, into `project/.web`."""
    ignore_reflex_variables()
    toolchain = toolchain_environment()
    # Reflex sets `.web` up only when it is absent, so it is reused only after a success with the same inputs.
    inputs = hashlib.sha256(toolchain["NPM_CONFIG_REGISTRY"].encode())
    for file in sorted(LOCK_FILES.iterdir()):
        inputs.update(file.read_bytes())
    succeeded = project / "succeeded"
    if not (succeeded.exists() and succeeded.read_text() == inputs.hexdigest()):
        shutil.rmtree(project / ".web", ignore_errors=True)
        shutil.rmtree(project / LOCK_FILES.name, ignore_errors=True)
        copy_lock_files(project)
    succeeded.unlink(missing_ok=True)
    # Reflex copies an asset only if it is newer, and never removes one.
    for assets in (project / "assets", project / ".web" / "public"):
        shutil.rmtree(assets, ignore_errors=True)
    (project / "rxconfig.py").write_text(rxconfig)

    log = project / "build.log"
    command = [sys.executable, "-m", "reflex", "export", "--frontend-only", "--no-zip", "--no-ssr"]
    if not run_tool(command, log=log, env={**os.environ, **toolchain, **(env or {})}):
        raise BuildError(f"The site could not be built: see {log} for the cause, then start again.")
    succeeded.write_text(inputs.hexdigest())


def _cached_build(held: ExitStack) -> Path:
    builds = Shelf(cache_dir() / "builds", keep=16)
    while True:
        sources = fingerprint()
        frontend = held.enter_context(builds.hold(sources)) / "frontend"
        if frontend.is_dir():
            return frontend
        find_npm()  # Say what is missing before promising a build.
        with _progress(), FileLock(frontend.with_name(".lock")), workspace() as project:
            if not frontend.is_dir():
                export(project)
                # A source saved during the build may be only half in it.
                if fingerprint() == sources:
                    publish(project, frontend)


@contextmanager
def _progress() -> Iterator[None]:
    """A dot a second, which reads as well in a log as in a terminal."""
    finished = threading.Event()

    def show() -> None:
        print("Building the site. Later starts reuse it.", end=" ", file=sys.stderr, flush=True)
        while not finished.wait(1):
            print(".", end="", file=sys.stderr, flush=True)
        print(file=sys.stderr)

    dots = threading.Thread(target=show)
    dots.start()
    try:
        yield
    finally:
        finished.set()
        dots.join()


def publish(project: Path, frontend: Path) -> None:
    """Copy what serving needs of an exported project to a new folder."""
    staging = frontend.with_name("staging")
    shutil.rmtree(staging, ignore_errors=True)
    for part in ("build/client", "backend"):
        shutil.copytree(project / ".web" / part, staging / part)
    shutil.copyfile(project / "rxconfig.py", staging / "rxconfig.py")
    staging.rename(frontend)
