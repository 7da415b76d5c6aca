"""Builds a copy of the sources, whose app is one small page, in a cache of its own."""

import shutil
import sys
from pathlib import Path

import pytest

from seed_agents.web.frontend.cache import cache_dir
from seed_agents.web.frontend.sources import PACKAGE
from seed_agents.web.frontend.toolchain import BUN_VERSION, toolchain_environment
from tests.support.product import Command

APP = """
import reflex as rx

app = rx.App(stylesheets=[rx.asset("look.css", shared=True).partition("?")[0]])
app.add_page(lambda: rx.el.p({text!r}), route="/")
"""
PRINT_FRONTEND = """
from seed_agents.web.frontend.build import compiled_frontend

with compiled_frontend() as frontend:
    print(frontend)
"""


class Installation:
    def __init__(self, folder):
        self.package = folder / "seed_agents"
        self.cache = folder / "cache"
        shutil.copytree(PACKAGE, self.package)
        # bun and its downloads are borrowed from the real cache.
        toolchain_environment()
        self.cache.mkdir()
        for name in (f"bun-{BUN_VERSION}", "packages"):
            (cache_dir() / name).mkdir(exist_ok=True)
            (self.cache / name).symlink_to(cache_dir() / name)

    def edit(self, *, text, colour):
        (self.package / "apps" / "standalone.py").write_text(APP.format(text=text))
        (self.package / "apps" / "look.css").write_text(f"p {{ color: {colour} }}")

    def start(self):
        env = {"PYTHONPATH": self.package.parent, "SEED_AGENTS_CACHE_DIR": self.cache}
        return Command("-c", PRINT_FRONTEND, program=[sys.executable], env=env, cwd=self.package.parent)


def frontend_of(command):
    with command:
        assert command.wait() == 0, command.stderr
        return Path(command.process.stdout.read().strip())


def bundle(frontend):
    assets = frontend / "build" / "client" / "assets"
    return "".join(file.read_text() for file in assets.iterdir() if file.suffix in (".js", ".css"))


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def test_builds_once_for_each_version_of_the_sources(installation):
    installation.edit(text="First wording", colour="#123456")
    first, same = map(frontend_of, [installation.start(), installation.start()])
    assert first == same
    assert "First wording" in bundle(first)

    (installation.package / "cli" / "unrelated.py").touch()
    reused = installation.start()
    assert frontend_of(reused) == first
    assert reused.stderr == ""

    [packages] = installation.cache.glob("workspaces/*/.web/node_modules")
    (packages / "kept").touch()
    installation.edit(text="Second wording", colour="#654321")
    second = frontend_of(installation.start())
    assert "Second wording" in bundle(second)
    assert "#654321" in bundle(second)
    assert "First wording" in bundle(first)
    assert (packages / "kept").exists()


def test_a_failed_build_names_its_log_and_publishes_nothing(installation):
    (installation.package / "apps" / "standalone.py").write_text("raise ValueError('A mistake in a page')")
    with installation.start() as command:
        assert command.wait() == 1
    [log] = installation.cache.glob("workspaces/*/build.log")
    assert f"see {log}" in command.stderr
    assert "A mistake in a page" in log.read_text()
    assert not list(installation.cache.glob("builds/*/frontend"))
