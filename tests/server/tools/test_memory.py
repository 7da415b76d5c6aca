import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.server.tools.context import ToolError
from seed_agents.server.tools.memory import PAGE_CHARACTERS, PAGE_ENTRIES, Memory


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path / "memory")


def pages(memory, path):
    offset = 0
    while offset is not None:
        yield (page := memory.read(path, offset))
        offset = page.get("nextOffset")


def test_long_files_and_folders_come_in_pages(memory):
    text = "é漢\r\n" * (PAGE_CHARACTERS // 2 + 1)
    memory.write("long.txt", text)
    assert [len(page["content"]) for page in pages(memory, "long.txt")] == [PAGE_CHARACTERS] * 2 + [4]
    assert "".join(page["content"] for page in pages(memory, "long.txt")) == text

    names = [f"many/{number:03}" for number in range(PAGE_ENTRIES + 1)]
    for name in names:
        memory.write(name, "")
    assert [entry["path"] for page in pages(memory, "many/") for entry in page["entries"]] == names


def test_delete_takes_a_file_or_a_folder_but_not_everything(memory):
    memory.write("a/b/c", "x")
    assert [memory.delete(path)["deleted"] for path in ("a/b/c", "a/b/c", "a")] == [True, False, True]
    with pytest.raises(ToolError, match="as a whole"):
        memory.delete("./")


@pytest.mark.parametrize(
    ("path", "complaint"),
    [
        ("a/../../beside", "must stay inside"),
        ("..\\beside", "must stay inside"),
        ("C:beside", "must stay inside"),
        ("a\0b", "must stay inside"),
        ("a/" * 17 + "b", "16 levels"),
        ("é" * 300, "512 bytes"),
        ("x" * 300, "too long"),
        ("", "That is a folder"),
        ("new/", "That is a folder"),
        ("file/inside", "is a file"),
    ],
)
def test_a_path_that_cannot_be_written_is_explained(memory, tmp_path, path, complaint):
    memory.write("file", "x")
    with pytest.raises(ToolError, match=complaint) as caught:
        memory.write(path, "x")
    assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize("path", ["to-file", "to-folder", "to-folder/kept", "to-nothing", "pipe"])
def test_links_and_special_files_are_never_followed(memory, tmp_path, path):
    outside, root = tmp_path / "outside", tmp_path / "memory"
    for folder in (outside, root):
        folder.mkdir()
    (outside / "kept").write_text("private")
    for name, target in {"to-file": "kept", "to-folder": ".", "to-nothing": "new"}.items():
        (root / name).symlink_to(outside / target)
    os.mkfifo(root / "pipe")

    for attempt in (
        lambda: memory.read(path, 0),
        lambda: memory.write(path, "x"),
        lambda: memory.delete(path),
    ):
        with pytest.raises(ToolError, match="link or special file"):
            attempt()
    assert memory.read("", 0)["entries"] == []
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"kept": "private"}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from([".", "..", "/", "\\", "~", "a", " ", "é", ":", "%2e"]), max_size=8).map("".join)
)
def test_any_path_is_refused_or_lands_inside_and_reads_back(tmp_path_factory, path):
    around = tmp_path_factory.mktemp("around")
    memory = Memory(around / "parent" / "memory")
    try:
        memory.write(path, "x")
    except ToolError:
        expected = []
    else:
        expected = [around / "parent" / "memory" / memory.read(path, 0)["path"]]
    assert [file for file in around.rglob("*") if file.is_file()] == expected
