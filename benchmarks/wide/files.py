"""One very large memory file through the Memory tab, and a whole memory through an agent's file."""

import threading
from collections.abc import Callable
from functools import cache

import pytest

from benchmarks.wide.pages import Tab, tab_of
from benchmarks.wide.seeding import fill_memory
from benchmarks.wide.world import Cost, Row, World
from seed_agents.client import Refusal
from seed_agents.client.agent_file import MAX_MEMORY_FILES, read_agent_file
from seed_agents.client.transfer import export_agent, import_agent
from seed_agents.protocol import actions as a
from seed_agents.state import routes
from tests.support.agents_server import PROVIDER, definition

_BINARY, _TEXT = "soil.bin", "diary.md"
_SAMPLE_SECONDS = 0.02


@cache
def _agent(world: World, name: str) -> str:
    return world.send(a.CreateAgent(definition=definition(world.model.name, name=name))).agent_id


def _exporting(world: World, agent_id: str) -> bytes:
    return world.account.run(lambda: export_agent(world.account.client, agent_id, with_memory=True)).content


@cache
def _exported(world: World) -> tuple[bytes, Cost]:
    """The large one has as many files as an export can hold."""
    files, agent_id = min(world.size.files // 5, MAX_MEMORY_FILES), _agent(world, "Exported")
    fill_memory(world.memory(agent_id), files, 1)
    with world.measuring("server", "client") as cost:
        content = _exporting(world, agent_id)
    cost.sent_kb, cost.note = len(content) / 1000, f"{files:,} files"
    return content, cost


def _importing(world: World) -> Cost:
    content, _ = _exported(world)

    async def read_and_import() -> str:
        file = read_agent_file(content)
        return (await import_agent(world.account.client, file, model_provider=PROVIDER)).agent_id

    with world.measuring("server", "client") as cost:
        agent_id = world.account.run(read_and_import)
    cost.note = f"{sum(1 for _ in world.memory(agent_id).rglob('*.md')):,} files"
    world.send(a.DeleteAgent(agent_id=agent_id))
    return cost


def _refused_export(world: World) -> Cost:
    if world.size.files <= MAX_MEMORY_FILES:
        return Cost()
    with world.measuring("server", "client") as cost, pytest.raises(Refusal, match="without its memory"):
        _exporting(world, world.ids.agent_id)
    return cost


def _memory_url(world: World, **query: str) -> str:
    return routes.agent_url(world.product.server_url, _agent(world, "Hoarder"), tab="memory", **query)


def _watching_memory(tab: Tab, step: Callable[[], object], awaited: str) -> Cost:
    web, done = tab.world.processes["web"], threading.Event()
    sizes = [web.resident_mb()]

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            sizes.append(web.resident_mb())

    threading.Thread(target=sample).start()
    try:
        cost = tab.doing(step, awaited)
    finally:
        done.set()
    cost.note = f"{max(sizes) - sizes[0]:.0f} MB more in the web process"
    return cost


def _uploading(world: World) -> Cost:
    tab, source = tab_of(world), world.folder / _BINARY
    with source.open("wb") as file:
        file.truncate(world.size.file_bytes)
    tab.open(_memory_url(world), ".sa-memory")
    with tab.page.expect_file_chooser() as chooser:
        tab.page.get_by_role("button", name="Upload files").first.click()
    cost = _watching_memory(
        tab, lambda: chooser.value.set_files(source), f".sa-memory-rows [title='{_BINARY}']"
    )
    assert (world.memory(_agent(world, "Hoarder")) / _BINARY).stat().st_size == world.size.file_bytes
    return cost


def _downloading(world: World) -> Cost:
    def download() -> None:
        with tab.page.expect_download() as started:
            tab.page.get_by_role("link", name="Download", exact=True).click()
        assert started.value.path().stat().st_size == world.size.file_bytes
        started.value.delete()

    tab = tab_of(world).at(_memory_url(world, file=_BINARY), ".sa-memory a[download]")
    return _watching_memory(tab, download, ".sa-memory")


def _opening_text(world: World) -> Cost:
    text = world.prose.lines(world.size.file_bytes // 100)
    world.send(a.WriteAgentMemoryFile(agent_id=_agent(world, "Hoarder"), path=_TEXT, content=text))
    return tab_of(world).open(_memory_url(world, file=_TEXT), ".sa-memory .cm-line:has-text('- ')")


def _saving_text(world: World) -> Cost:
    def save() -> None:
        with tab.page.expect_response(lambda response: response.request.method == "POST") as answer:
            tab.page.get_by_role("button", name="Save", exact=True).click()
        assert answer.value.ok

    tab = tab_of(world)
    tab.page.get_by_role("textbox", name="Text of").press("x")
    return tab.doing(save, ".sa-memory")


ROWS = [
    Row("memory", "Export their agent, which is refused", "client", _refused_export),
    Row("memory", "Export an agent with a fifth as many", "client", lambda world: _exported(world)[1]),
    Row("memory", "Import it", "client", _importing),
    Row("file", "Upload it", "site", _uploading),
    Row("file", "Download it", "site", _downloading),
    Row("file", "Open a text a hundredth its size", "site", _opening_text),
    Row("file", "Save that", "site", _saving_text),
]
