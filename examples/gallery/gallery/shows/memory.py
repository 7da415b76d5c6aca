from typing import Any

import reflex as rx

from gallery.frame import specimen
from seed_agents_ui import MemoryFiles, MemoryOutcome, MemoryUploads, UploadRefused, memory_browser

_BEDS = "# Beds\n\n- North: peas, then kale\n- South: tomatoes and basil\n- By the shed: rhubarb\n"


class Garden(MemoryFiles, MemoryUploads, rx.State):
    _files: dict[str, str] = {
        "beds.md": _BEDS,
        "harvests/2025.csv": "crop,kg\npeas,4.2\nkale,6\n",
        "harvests/2026.csv": "crop,kg\npeas,5.1\n",
        "suppliers.json": '{"peas": "seeds.example"}\n',
    }
    _path: str = "beds.md"
    outcome: MemoryOutcome = MemoryOutcome()

    def _holds(self, path: str) -> bool:
        return path in self._files

    def _store(self, path: str, content: bytes) -> None:
        try:
            self._files[path] = content.decode()
        except UnicodeDecodeError:
            raise UploadRefused("This garden keeps only UTF-8 text.") from None

    @rx.event
    def save(self, path: str, text: str) -> None:
        self._files[path] = text

    @rx.event
    def create(self, path: str) -> None:
        path = path.strip("/ ")
        problem = f"{path} already exists." if path in self._files else ""
        self._files.setdefault(path, "")
        self.outcome = MemoryOutcome(self.outcome.serial + 1, "create", path, problem)

    @rx.event
    def delete(self, path: str) -> None:
        self._files = {
            each: text for each, text in self._files.items() if not f"{each}/".startswith(f"{path}/")
        }
        self.outcome = MemoryOutcome(self.outcome.serial + 1, "delete", path)


class Nothing(MemoryFiles, rx.State):
    pass


class Gone(MemoryFiles, rx.State):
    _files: dict[str, str] = {"beds.md": _BEDS}
    _path: str = "old-plan.md"


def _browser(files: Any, **props: Any) -> rx.Component:
    place = f"gallery {files.__name__}"
    return memory_browser(
        files.tree, files.file, place=place, on_view=files.look, on_open=files.open, **props
    )


def show() -> list[rx.Component]:
    writing = {"on_save": Garden.save, "on_create": Garden.create, "on_delete": Garden.delete}
    editable = _browser(
        Garden, outcome=Garden.outcome, upload_url=Garden.upload_url(), height="340px", **writing
    )
    flush = {"padding": "0", "overflow": "hidden"}
    return [
        specimen(
            "Editable",
            "Each handler adds its controls. Drop text files in. Unsaved edits outlive a reload.",
            editable,
            **flush,
        ),
        specimen(
            "Read-only, with a missing file",
            "With no handlers nothing can be changed.",
            _browser(Gone),
            **flush,
        ),
        specimen("Empty", "Before anything is saved.", _browser(Nothing), **flush),
    ]
