"""The gallery's routes."""

from functools import partial

import reflex as rx

from gallery.frame import Page, framed
from gallery.shows import chat, forms, memory, overview, providers, runs, text, tools

PAGES = [
    Page("", "Overview", "sparkles", "Parts for an agent product, fed by your own state.", overview.show),
    Page("transcript", "Transcript", "messages-square", "A conversation of any length.", chat.transcripts),
    Page("composer", "Composer", "pen-line", "A block editor that sends what was typed.", chat.composers),
    Page("tool_row", "Tool row", "wrench", "One line for one use of a tool.", tools.show),
    Page("run_card", "Run card", "list-checks", "Work in progress, and what it waits for.", runs.show),
    Page("trigger_form", "Trigger form", "zap", "When an agent starts work, and how.", forms.triggers),
    Page("memory_browser", "Memory browser", "folder-tree", "A tree of files, with an editor.", memory.show),
    Page("providers_dialog", "Providers dialog", "key-round", "Where models come from.", providers.show),
    Page("markdown", "Markdown", "text", "A model’s text, safe to show as it grows.", text.show),
    Page("schema_form", "Schema form", "braces", "A form made from a JSON Schema.", forms.schemas),
]


def add_gallery(app: rx.App, prefix: str = "") -> None:
    """Adds the pages to any app, beneath a `prefix` such as `/gallery`."""
    chat.Mail.serve_uploads(app, max_bytes=1_000_000)
    memory.Garden.serve_uploads(app, max_bytes=100_000)
    for page in PAGES:
        draw = partial(framed, page, PAGES, prefix)
        app.add_page(draw, route=page.route(prefix), title=f"{page.title} · Seed Agents UI")
