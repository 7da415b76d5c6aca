"""What is committed about dependencies, and a wheel as a user would install it."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import httpx2
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from seed_agents.web.frontend.sources import LOCK_FILES
from tests.support.product import Product

ROOT = Path(__file__).parents[1]
CONSTRAINTS = ROOT / "constraints.txt"


@pytest.mark.parametrize(
    "file", [CONSTRAINTS, ROOT / "package.json", *sorted(LOCK_FILES.iterdir())], ids=lambda file: file.name
)
def test_lock_files_name_no_host(file):
    assert not re.findall(r"\S*://\S*", file.read_text())


def test_lock_files_that_always_name_a_host_are_ignored():
    assert {"package-lock.json", "uv.lock"} <= set((ROOT / ".gitignore").read_text().splitlines())


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    pinned = {Requirement(line).name for line in CONSTRAINTS.read_text().splitlines()}
    wanted = project["project"]["dependencies"] + project["dependency-groups"]["dev"]
    assert {canonicalize_name(Requirement(line).name) for line in wanted} <= pinned, "Run `make lock`."


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "scripts/wheel.py", "--no-build-isolation", "--out-dir", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    [wheel] = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site-packages")
    return folder / "site-packages"


@pytest.fixture(scope="module")
def site(installed, tmp_path_factory):
    """Run from the wheel's files, in another folder, with no programs on PATH and no cache."""
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    env = {"PYTHONPATH": installed, "PATH": elsewhere, "SEED_AGENTS_CACHE_DIR": elsewhere / "cache"}
    with (
        Product(elsewhere / "data", env=env, cwd=elsewhere) as product,
        httpx2.Client(base_url=product.url) as client,
    ):
        yield client
    assert [path.name for path in elsewhere.iterdir()] == ["data"]


@pytest.mark.parametrize("package", ["seed_agents", "components/seed_agents_ui"])
def test_the_wheel_holds_every_source_file(installed, package):
    source = ROOT / package
    files = [path for path in source.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert [path for path in files if not (installed / path.relative_to(source.parent)).exists()] == []


def test_pages_are_served_fresh_and_hashed_files_compressed_for_good(site):
    page = site.get("/hm/agents")
    assert page.status_code == 200
    assert page.headers["cache-control"] == "no-cache"
    files = [site.get(path) for path in set(re.findall(r'/assets/[^"\\?]+', page.text))]
    assert {file.status_code for file in files} == {200}
    assert {file.headers["cache-control"] for file in files} == {"public, max-age=31536000, immutable"}
    assert max(files, key=lambda file: len(file.content)).headers["content-encoding"] == "gzip"


def test_a_missing_file_is_not_cached_for_good(site):
    missing = site.get("/assets/missing-00000000.js")
    assert (missing.status_code, missing.headers["cache-control"]) == (404, "no-cache")
