import os
import threading
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.model import json_text
from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.memory import Memory
from seed_agents.server.tools.paging import PAGE_CHARACTERS, page_of_file


@pytest.fixture
def memory(tmp_path):
    (tmp_path / "memory").mkdir()
    return Memory(tmp_path / "memory")


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "outside").mkdir()
    (folder / "kept").write_text("private")
    yield folder
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"kept": "private"}


def write(memory, path, text="x"):
    (draft := memory.root.with_name("draft")).write_text(text)
    return memory.move_in(draft, path)


def read(memory, path):
    with memory.open(path) as (_, file):
        return file.read()


def test_delete_takes_a_file_or_a_folder_but_not_everything(memory):
    write(memory, "a/b/c")
    assert [memory.delete(path) for path in ("a/b/c", "a/b/c", "a", "a/b")] == [True, False, True, False]
    with pytest.raises(ToolError, match="as a whole"):
        memory.delete("./")


def test_a_program_stays_executable_when_it_is_rewritten(memory):
    write(memory, "run.sh")
    (memory.root / "run.sh").chmod(0o755)
    write(memory, "run.sh", "y")
    assert (memory.root / "run.sh").stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("a/../../beside", "must stay inside"),
        ("..\\beside", "must stay inside"),
        ("a\0b", "must stay inside"),
        ("a/" * 17 + "b", "16 levels"),
        ("é" * 300, "512 bytes"),
        ("x" * 300, "too long"),
        ("", "That is a folder"),
        ("new/", "That is a folder"),
        ("folder", "That is a folder"),
        ("folder/file/inside", "is a file"),
    ],
)
def test_a_path_that_cannot_be_written_is_explained(memory, tmp_path, path, complaint):
    write(memory, "folder/file")
    with pytest.raises(ToolError, match=complaint) as caught:
        write(memory, path)
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize("path", ["to-file", "to-folder", "to-folder/kept", "to-nothing", "pipe", "pipe/x"])
def test_links_and_special_files_are_never_followed_but_can_be_deleted(memory, outside, path):
    for name, target in {"to-file": "kept", "to-folder": ".", "to-nothing": "new"}.items():
        (memory.root / name).symlink_to(outside / target)
    os.mkfifo(memory.root / "pipe")

    for attempt in (read, write, Memory.entries):
        with pytest.raises(ToolError, match="link or special file"):
            attempt(memory, path)
    assert list(memory.walk()) == []
    with suppress(ToolError):
        memory.delete(path)
    assert len(list(memory.root.iterdir())) == (4 if "/" in path else 3)


def test_a_folder_swapped_for_a_link_while_in_use_leads_nowhere(memory, outside):
    write(memory, "real/kept")
    (memory.root / "link").symlink_to(outside)
    over = threading.Event()

    def swap():
        while not over.is_set():
            for name in ("real", "link"):
                with suppress(OSError):
                    (memory.root / name).rename(memory.root / "here")
                    (memory.root / "here").rename(memory.root / name)

    (swapping := threading.Thread(target=swap)).start()
    seen = set()
    for _ in range(1500):
        with suppress(ToolError):
            seen.add(read(memory, "here/kept"))
    for _ in range(300):
        with suppress(ToolError):
            memory.delete("here/kept")
    over.set()
    swapping.join()
    assert seen <= {b"x"}


def test_a_name_that_is_not_text_does_not_spoil_a_listing(memory):
    write(memory, "fine")
    with suppress(OSError):
        (memory.root / os.fsdecode(b"\xff")).touch()
    assert [entry["path"] for entry in memory.walk()] == ["fine"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from([".", "..", "/", "\\", "~", "a", " ", "é", ":", "%2e"]), max_size=8).map("".join)
)
def test_any_path_is_refused_or_lands_inside(tmp_path_factory, path):
    around = tmp_path_factory.mktemp("around")
    (around / "parent").mkdir()
    memory = Memory(around / "parent" / "memory")
    try:
        expected = memory.root / write(memory, path)["path"]
    except ToolError:
        expected = around / "parent" / "draft"
    assert [file for file in around.rglob("*") if file.is_file()] == [expected]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.text(st.sampled_from('aé漢🌱"\r\n\x01'), min_size=1, max_size=7),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_the_pages_of_a_file_join_up_to_its_text_and_each_fits(unit, encoding):
    text = unit * (2 * PAGE_CHARACTERS // len(unit))
    data, offset, pages = text.encode(encoding), 0, []
    while offset is not None:
        page = page_of_file(BytesIO(data), len(data), offset)
        assert len(json_text(page)) < PAGE_CHARACTERS + 50
        pages.append(page["content"])
        offset = page.get("nextOffset")
    assert "".join(pages) == text


def test_text_in_an_old_encoding_is_still_legible():
    assert page_of_file(BytesIO("café".encode("latin-1")), 4, 0) == {
        "content": "caf\N{REPLACEMENT CHARACTER}"
    }
