"""bun, from its makers' npm package, and the environment that keeps Reflex's tools quiet and in the cache."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from seed_agents.web.frontend.cache import cache_dir

BUN_VERSION = "1.4.4"


class BuildError(Exception):
    """The frontend could not be built. The message says what to do."""


def find_npm() -> str:
    npm = shutil.which("npm")
    if npm is None:
        raise BuildError(
            "npm is needed to build the site once, and is not on PATH: install Node.js, which includes it, "
            "or install a Seed Agents wheel that carries the built site."
        )
    return npm


def toolchain_environment() -> dict[str, str]:
    """Variables under which Reflex uses our bun and contacts nothing but the user's npm registry."""
    npm = find_npm()
    cache = cache_dir()
    cache.mkdir(parents=True, exist_ok=True)
    bun_folder = _install_bun(npm, cache / f"bun-{BUN_VERSION}")
    registry = subprocess.run([npm, "config", "get", "registry"], cwd=cache, capture_output=True, text=True)
    if registry.returncode != 0:
        raise BuildError("npm could not name its registry: run `npm config get registry` to see why.")
    return {
        "PATH": f"{bun_folder}{os.pathsep}{os.environ['PATH']}",
        "BUN_INSTALL_CACHE_DIR": str(cache / "packages"),
        "BUN_RUNTIME_TRANSPILER_CACHE_PATH": str(cache / "transpiled"),
        "DO_NOT_TRACK": "1",
        # Without a registry, Reflex times requests to two public ones and picks the faster.
        "NPM_CONFIG_REGISTRY": registry.stdout.strip(),
        "REFLEX_CHECK_LATEST_VERSION": "false",
        "REFLEX_DIR": str(cache / "reflex"),
        "REFLEX_USE_NPM": "false",
        "REFLEX_USE_SYSTEM_BUN": "true",
    }


def run_tool(command: Sequence[str], *, log: Path, env: Mapping[str, str] | None = None) -> bool:
    """Run a command in its log's folder and say if it succeeded. An interruption ends its children too."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            cwd=log.parent,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as tool,
    ):
        try:
            return tool.wait() == 0
        except BaseException:
            if sys.platform == "win32":
                tool.kill()
            else:
                os.killpg(tool.pid, signal.SIGKILL)
            raise


def _install_bun(npm: str, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    programs, installed, log = folder / "node_modules" / ".bin", folder / "installed", folder / "npm.log"
    with FileLock(folder / ".lock"):
        if installed.exists() and shutil.which("bun", path=programs):
            return programs
        shutil.rmtree(programs.parent, ignore_errors=True)
        # bun's install script picks the binary for this processor.
        manifest = {"private": True, "dependencies": {"bun": BUN_VERSION}, "allowScripts": {"bun": True}}
        (folder / "package.json").write_text(json.dumps(manifest))
        quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock"]
        if not run_tool([npm, "install", "--ignore-scripts=false", *quiet], log=log):
            raise BuildError(
                "npm could not install bun, which builds the site: "
                f"check that it can reach its registry (its output is in {log})."
            )
        installed.touch()
    return programs
