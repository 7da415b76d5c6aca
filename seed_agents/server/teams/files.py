"""Reading and changing a settings file, which people also edit by hand."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.folders import locked
from seed_agents.server.teams.layers import BrokenSettings, Layer, folded, layer_of, parse

LARGEST_KIB = 256


@dataclass(frozen=True)
class SettingsFile:
    source: str
    path: Path
    label: str
    """What messages call it."""

    def read(self) -> Layer:
        """From the disk each time, so that an edit holds at once in every process."""
        try:
            return layer_of(self._bytes(), self.source, self.label)
        except BrokenSettings as broken:
            return Layer(self.source, problem=broken.message)

    def ensure(self) -> None:
        """Give a person something to open. A folder that cannot be written is reported by `editing`."""
        if not self.path.exists():
            with suppress(Refusal), self.editing():
                pass

    @contextmanager
    def editing(self) -> Iterator[JsonMap]:
        """Yields the whole file to change in place. Writers take turns, and a broken file is left alone."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A link to the file stays one.
            target = Path(os.path.realpath(self.path))
            # The folder, because the file is replaced.
            with locked(target.parent):
                settings, _ = parse(self._bytes(), self.label)
                before = _encoded(settings)
                yield settings
                if (after := _encoded(settings)) != before or not target.exists():
                    self._replace(target, after)
        except OSError as error:
            raise Refusal(f"{self.label} cannot be written: {error.strerror}.", 409) from None

    def _bytes(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                data = file.read(LARGEST_KIB * 1024 + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise BrokenSettings(f"{self.label} cannot be read: {error.strerror}.") from None
        if len(data) > LARGEST_KIB * 1024:
            raise BrokenSettings(f"{self.label} is larger than {LARGEST_KIB} KiB.")
        return data

    def _replace(self, target: Path, data: bytes) -> None:
        if len(data) > LARGEST_KIB * 1024:
            raise Refusal(f"{self.label} would be larger than {LARGEST_KIB} KiB.", 413)
        parse(data, self.label)
        draft = target.with_name(f".{target.name}.new")
        with draft.open("wb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def section(settings: JsonMap, *path: str) -> JsonMap:
    """The object at `path`, made if it is absent."""
    for key in path:
        if settings.get(key) is None:
            settings[key] = {}
        settings = settings[key]
    return settings


def discard(settings: JsonMap, path: tuple[str, ...], *names: str) -> None:
    """Remove entries from the object at `path`, however a person has spelt their names."""
    for key in path:
        settings = settings.get(key) or {}
    for key in [key for key in settings if folded(key) in names]:
        del settings[key]


def _encoded(settings: JsonMap) -> bytes:
    return (json.dumps(settings, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
