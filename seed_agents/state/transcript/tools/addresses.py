"""The views of `read` and `write`."""

from contextlib import suppress
from pathlib import PurePosixPath

from pydantic_core import from_json

from seed_agents.state.transcript.fields import Fields
from seed_agents.state.transcript.links import MEMORY
from seed_agents.state.transcript.tools.view import (
    Call,
    View,
    code,
    data,
    item,
    listing,
    note,
    prose,
    tally,
)
from seed_agents.state.wording import UNTITLED_CHAT, file_size
from seed_agents_ui.parts import Item, Part


def read(call: Call) -> View:
    output, target = call.output, _target(call)
    entries = [_entry(call, entry) for entry in output.each("entries")]
    entries += [item(tool.text("name"), detail=tool.text("summary")) for tool in output.each("tools")]
    entries += [_thread(call, thread) for thread in output.each("threads")]
    found = (
        listing("", entries)
        or code("Content", output.text("content"), _language(target))
        or prose("", output.text("markdown"))
        or data("Contract", output.get("contract"))
    )
    if not found and isinstance(output.get("entries"), list):
        found = note("This folder is empty.")
    elif not found and output.text("encoding"):
        found = note(output.text("summary"))
    return View(
        output.text("title") or target,
        [_where(call, target), found or data("Output", output.raw)],
        outcome=tally(entries, "item") if entries else file_size(output.number("size")),
        href=call.links.address(target) if output.raw else "",
    )


def write(call: Call) -> View:
    output, options, target = call.output, call.input.map("options"), _target(call)
    deletes = options.get("delete") is True
    exists = output.raw and not deletes
    return View(
        target,
        [
            _where(call, target) if exists else None,
            *_written(target, call.input.text("content")),
            None if deletes else data("Options", options.raw),
            note(output.text("message", "summary")) or data("Output", output.raw),
        ],
        outcome=file_size(output.number("size")),
        href=call.links.address(target) if exists else "",
        label="Delete" if deletes else "",
    )


def _written(target: str, content: str) -> list[Part | None]:
    """A tool's source is one long string in its document, and unreadable there."""
    if target.startswith("~/tools/"):
        with suppress(ValueError):
            tool = Fields(from_json(content))
            if source := tool.text("source"):
                described = note(tool.text("description"))
                return [
                    described,
                    code("Source", source, tool.text("runtime")),
                    data("Input", tool.get("input")),
                ]
    return [code("Content", content, _language(target))]


def _target(call: Call) -> str:
    """Where the address led, as far as the result says."""
    asked, output = call.input.text("address").strip(), call.output
    if asked.startswith(MEMORY.rstrip("/")) and (path := output.text("path")):
        return MEMORY + path + ("/" if "entries" in output else "")
    return output.text("finalUrl", "url") or asked


def _where(call: Call, target: str) -> Part | None:
    """The row's own line is enough, unless it shows a title or the address led somewhere else."""
    asked = call.input.text("address").strip()
    moved = asked.rstrip("/") != target.rstrip("/")
    if not (moved or call.output.text("title")):
        return None
    return listing("", [item(target, call.links.address(target), f"from {asked}" if moved else "")])


def _entry(call: Call, entry: Fields) -> Item:
    path, is_folder = entry.text("path"), entry.text("type") == "dir"
    name = PurePosixPath(path).name + ("/" if is_folder else "")
    return item(name, call.links.memory(path), "" if is_folder else file_size(entry.number("size")))


def _thread(call: Call, thread: Fields) -> Item:
    title = thread.text("title") or UNTITLED_CHAT
    return item(title, call.links.session(thread.text("id")), detail=thread.text("description"))


def _language(address: str) -> str:
    """The highlighter knows languages by their usual extensions too."""
    return "json" if address.startswith(("~/tools/", "~/triggers/")) else PurePosixPath(address).suffix[1:12]
