"""The package's public names, and what docs/components.md says of them."""

import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
import reflex as rx

import seed_agents_ui as ui

ROOT = Path(__file__).parents[2]
_PIECES = re.split(r"^## (.*)\n", (ROOT / "docs/components.md").read_text(), flags=re.MULTILINE)
SECTIONS = {
    title.strip("`"): text
    for title, text in zip(_PIECES[1::2], _PIECES[2::2], strict=True)
    if title.startswith("`")
}


def test_every_component_has_a_section_and_no_submodule_hides_one():
    functions = {name for name in ui.__all__ if inspect.isfunction(getattr(ui, name))}
    assert functions - {"each", "transcript_row"} == set(SECTIONS)
    assert not {module.name for module in pkgutil.iter_modules(ui.__path__)} & set(ui.__all__)


@pytest.mark.parametrize("name", SECTIONS)
def test_the_tables_name_exactly_the_parameters(name):
    first_cells = re.findall(r"^\| (`.*?) \|", SECTIONS[name], flags=re.MULTILINE)
    documented = re.findall(r"`\*?(\w+)[^`]*`", " ".join(first_cells))
    assert sorted([*documented, "props"]) == sorted(inspect.signature(getattr(ui, name)).parameters)


@pytest.mark.parametrize("name", SECTIONS)
def test_the_example_is_the_one_that_runs_and_is_under_ten_lines(name):
    source = (ROOT / f"examples/gallery/gallery/snippets/{name}.py").read_text()
    assert f"```python\n{source}```" in SECTIONS[name]
    assert len([line for line in source.splitlines() if line]) < 10
    assert f"(images/{name}.png)" in SECTIONS[name]
    assert (ROOT / f"docs/images/{name}.png").exists()


def test_importing_needs_no_application_and_writes_nothing(tmp_path):
    code = """
import sys
sys.modules["seed_agents"] = None
import seed_agents_ui
assert "reflex" not in sys.modules
from seed_agents_ui import *
assert callable(tool_row)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert list(tmp_path.iterdir()) == []


def test_every_css_rule_is_for_a_class_of_ours():
    unscoped = []
    for sheet in (ROOT / "components/seed_agents_ui/browser").glob("*.css"):
        css = re.sub(r"/\*.*?\*/|@import.*?;|@keyframes.*?\n}", "", sheet.read_text(), flags=re.DOTALL)
        # Rules nested in a rule are scoped by it, so only those in the sheet or in an at-rule count.
        css = re.sub(
            r"^@[^{]*\{\n(.*?)^\}", lambda rule: inspect.cleandoc("\n" + rule[1]), css, flags=re.S | re.M
        )
        for selectors in re.findall(r"^([^\s}][^{}]*)\{", css, flags=re.MULTILINE):
            unscoped += [
                (sheet.name, each) for each in re.split(r",\n(?=\S)", selectors) if ".sa-" not in each
            ]
    # Only our own apps load the one, and the other lives in a shadow root.
    assert {name for name, _ in unscoped} == {"site.css", "embed.css"}, unscoped


@pytest.mark.parametrize(
    "build",
    [
        lambda: ui.transcript(),
        lambda: ui.transcript([], patch=ui.TranscriptPatch()),
        lambda: ui.composer(on_send=rx.noop(), upload_url="/files?chat=1"),
        lambda: ui.providers_dialog([], kinds=[]),
    ],
)
def test_props_that_cannot_work_together_are_refused(build):
    with pytest.raises(TypeError, match=r"takes either|needs a `conversation`"):
        build()
