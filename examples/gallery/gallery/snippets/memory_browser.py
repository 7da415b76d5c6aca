import reflex as rx

from seed_agents_ui import MemoryFiles, memory_browser


class Notes(MemoryFiles, rx.State):
    _files: dict[str, str] = {"ideas/pond.md": "# A pond", "todo.txt": "Water the beds"}


def example() -> rx.Component:
    return memory_browser(Notes.tree, Notes.file, place="notes", on_view=Notes.look, on_open=Notes.open)
