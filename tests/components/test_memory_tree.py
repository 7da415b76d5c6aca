import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from seed_agents_ui.memory import MemoryIndex, MemoryItem, MemoryView
from seed_agents_ui.memory.tree import WINDOW_ROWS

DECOMPOSED = unicodedata.normalize("NFD", "b/c/회의록.txt")
SMALL = [
    MemoryItem("Note 10", 1),
    MemoryItem("note 2", 2),
    MemoryItem(DECOMPOSED, 4),
    MemoryItem("z", is_folder=True),
]
LARGE = MemoryIndex(MemoryItem(f"{number % 3}/{number}") for number in range(900))


def paths(tree):
    return [row.path for row in tree.rows]


def test_folders_come_first_with_the_size_of_all_they_hold():
    tree = MemoryIndex(SMALL).tree(MemoryView(expanded=["b", "gone"]))
    assert [(row.path, row.size) for row in tree.rows] == [
        ("b", 4),
        ("b/c", 4),
        ("z", 0),
        ("note 2", 2),
        ("Note 10", 1),
    ]
    assert (tree.files, tree.size) == (3, 7)
    assert MemoryIndex(SMALL, partial=True).tree().rows[0].size is None


def test_a_search_ignores_case_spaces_and_how_letters_are_composed():
    assert paths(MemoryIndex(SMALL).tree(MemoryView(query=" 회의록  .TXT "))) == [DECOMPOSED]


@given(
    st.sampled_from(sorted(LARGE.items)),
    st.integers(),
    st.sampled_from(["", "1"]),
    st.lists(st.sampled_from("012")),
)
def test_a_revealed_path_is_in_the_window_and_stays_there(path, around, query, expanded):
    tree = LARGE.tree(MemoryView(expanded, query, around), reveal=path)
    assert path in paths(tree)
    assert len(tree.rows) == min(tree.total, WINDOW_ROWS)
    assert LARGE.tree(tree.view) == tree
