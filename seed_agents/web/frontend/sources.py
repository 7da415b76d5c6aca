"""What a frontend is built from."""

import hashlib
import os
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

APP_MODULE = "seed_agents.apps.standalone"
PACKAGE = Path(__file__).parents[2]
LOCK_FILES = Path(__file__).with_name("reflex.lock")

_NOT_COMPILED = {PACKAGE / "cli", PACKAGE / "server"}
_COMPILERS = ("reflex", "reflex-base", *(f"reflex-components-{name}" for name in ("core", "lucide", "radix")))


def fingerprint() -> str:
    """A name that changes whenever the compiled frontend could."""
    digest = hashlib.sha256(repr([version(name) for name in _COMPILERS]).encode())
    for root in source_roots():
        for file in _source_files(root):
            digest.update(os.fsencode(file.relative_to(root.parent).as_posix()))
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]


def source_roots() -> tuple[Path, Path]:
    # Found, not imported: importing components before Reflex is configured writes to the working folder.
    spec = find_spec("seed_agents_ui")
    assert spec and spec.origin
    return PACKAGE, Path(spec.origin).parent


def _source_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__" or path in _NOT_COMPILED:
            continue
        if path.is_dir():
            yield from _source_files(path)
        else:
            yield path
