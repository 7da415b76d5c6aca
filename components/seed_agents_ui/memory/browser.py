from dataclasses import dataclass
from typing import Any

import reflex as rx
from reflex.event import passthrough_event_spec
from reflex_components_lucide.icon import LUCIDE_LIBRARY

from seed_agents_ui.browser import Styled, module
from seed_agents_ui.memory.tree import MemoryTree, MemoryView

_CODEMIRROR = ("commands@6.11.2", "merge@6.13.0", "search@6.7.3", "state@6.7.6", "view@6.44.5")


@dataclass(frozen=True)
class MemoryFile:
    """The open file. With no path, none is open."""

    path: str = ""
    size: int = 0
    updated_at: int = 0
    url: str = ""
    """Gives its bytes, and its version as the ETag. It is fetched again whenever another field changes."""
    text: str | None = None
    """For a small text file that has no `url`."""
    is_folder: bool = False
    missing: bool = False


@dataclass(frozen=True)
class MemoryOutcome:
    """How the last `on_create`, `on_fetch`, `on_delete` or `on_publish` ended."""

    serial: int = 0
    """Differs from that of the outcome before."""
    action: str = ""
    """`create`, `fetch`, `delete` or `publish`."""
    path: str = ""
    problem: str = ""
    address: str = ""
    """Where the file was published."""


class _MemoryBrowser(Styled):
    library = module("memory_browser.tsx")
    lib_dependencies: list[str] = [*(f"@codemirror/{package}" for package in _CODEMIRROR), LUCIDE_LIBRARY]
    tag = "MemoryBrowser"
    alias = "SeedMemoryBrowser"
    _stylesheet = "memory_browser.css"
    _base_class = "sa-memory"

    place: rx.Var[str]
    tree: rx.Var[MemoryTree]
    file: rx.Var[MemoryFile]
    outcome: rx.Var[MemoryOutcome]
    upload_url: rx.Var[str]
    read_only: rx.Var[bool]
    on_view: rx.EventHandler[passthrough_event_spec(MemoryView)]
    on_open: rx.EventHandler[passthrough_event_spec(str)]
    on_save: rx.EventHandler[passthrough_event_spec(str, str)]
    on_create: rx.EventHandler[passthrough_event_spec(str)]
    on_fetch: rx.EventHandler[passthrough_event_spec(str, str)]
    on_delete: rx.EventHandler[passthrough_event_spec(str)]
    on_publish: rx.EventHandler[passthrough_event_spec(str)]


def memory_browser(
    tree: rx.Var[MemoryTree] | MemoryTree,
    file: rx.Var[MemoryFile] | MemoryFile,
    *,
    place: rx.Var[str] | str,
    on_view: Any,
    on_open: Any,
    read_only: rx.Var[bool] | bool = False,
    outcome: rx.Var[MemoryOutcome] | MemoryOutcome | None = None,
    upload_url: rx.Var[str] | str | None = None,
    on_save: Any = None,
    on_create: Any = None,
    on_fetch: Any = None,
    on_delete: Any = None,
    on_publish: Any = None,
    **props: Any,
) -> rx.Component:
    """Fills a flex column, or give it a height. Unsaved edits are kept in the browser, under `place`.

    Answer `on_view(view)` by setting `tree` to `MemoryIndex(items).tree(view)`, and `on_open(path)` by
    setting `file`; an empty path closes it. `MemoryFiles` does both for a dict of texts.

    Each of these adds its own controls, unless `read_only`: `on_create(path)`, `on_fetch(url, path)`,
    `on_delete(path)` and `on_publish(path)`, whose dialogs wait for an `outcome` if that prop is given;
    `on_save(path, text)`; and `upload_url`, which takes uploads and, without `on_save`, saved text.
    """
    return _MemoryBrowser.create(
        tree=tree,
        file=file,
        place=place,
        on_view=on_view,
        on_open=on_open,
        read_only=read_only,
        outcome=outcome,
        upload_url=upload_url,
        on_save=on_save,
        on_create=on_create,
        on_fetch=on_fetch,
        on_delete=on_delete,
        on_publish=on_publish,
        **props,
    )
