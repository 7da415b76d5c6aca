"""Blocks that are read as markdown, edited and written back."""

import pytest
import yaml

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import (
    revise,
    split_front_matter,
    to_blocks,
    to_markdown,
)
from seed_agents.protocol.errors import Malformed
from tests.support.block_trees import mark, node, shape
from tests.support.seed_prompt import coloured, seed_blocks

either_way = pytest.mark.parametrize("ids", [True, False])


def edited(ids, before, after):
    text = to_markdown(seed_blocks(), ids=ids)
    assert text.count(before) == 1
    return revise(seed_blocks(), text.replace(before, after), ids=ids)


def by_id(nodes):
    return {each.block.id: each for each in walk(nodes)}


@either_way
@pytest.mark.parametrize(
    ("id", "word"),
    [("title", "Rules"), ("inner", "Indented"), ("two", "Second"), ("quoted", "Quoted"), ("sb", "Cold"),
     ("ra", "Tea"), ("code", "x = 1"), ("math", "x^2")],
)  # fmt: skip
def test_one_edited_word_changes_nothing_else(ids, id, word):
    expected = seed_blocks()
    by_id(expected)[id].block.text = "Other"
    assert edited(ids, word, "Other") == expected


@either_way
def test_colours_and_mentions_move_with_their_words(ids):
    expected = seed_blocks()
    rule = by_id(expected)["rule"].block
    rule.text = rule.text.replace("brief", "very brief")
    rule.annotations = [mark("Embed", 30, 31, "hm://z6MkAnn"), coloured(19, 25)]
    assert edited(ids, "brief", "very brief") == expected


@either_way
def test_a_new_item_joins_its_list_and_a_deleted_block_goes(ids):
    items = by_id(edited(ids, "2. Second", "2. New\n3. Second"))["list"].children
    assert [(each.block.text, each.block.id in ("one", "two")) for each in items] == [
        ("First", True),
        ("New", False),
        ("Second", True),
    ]
    [line] = [line for line in to_markdown(seed_blocks(), ids=ids).split("\n") if "plan.pdf" in line]
    assert edited(ids, line, "") == [each for each in seed_blocks() if each.block.id != "file"]


@either_way
@pytest.mark.parametrize(
    ("before", "after"), [("Upper", "Top"), ("Said", "## Said"), ("1. First", "- First")]
)
def test_an_edit_to_the_structure_is_what_the_text_says(ids, before, after):
    result = edited(ids, before, after)
    assert to_markdown(result).split() == to_markdown(seed_blocks()).replace(before, after).split()
    kept, old = by_id(result), by_id(seed_blocks())
    assert all(kept[id] == old[id] for id in ("rule", "file", "button", "query", "poll", "embed"))


def test_comments_carry_ids_and_types_into_another_document():
    copy, old = by_id(to_blocks(to_markdown(seed_blocks(), ids=True), ids=True)), by_id(seed_blocks())
    assert old.keys() - copy.keys() == {"ra", "rb", "sa", "sb"}
    assert all(copy[id].block == old[id].block for id in ("file", "button", "query", "embed", "code", "math"))


def test_a_copied_comment_names_the_first_block_only():
    first, second = to_blocks("a <!-- id:same -->\n\nb <!-- id:same -->", ids=True)
    assert (first.block.id, second.block.text) == ("same", "b")
    assert second.block.id != "same"


def test_comments_are_text_unless_asked_for_and_always_in_code():
    text = "a <!-- id:one -->"
    assert to_markdown(to_blocks(text)) == text
    assert to_blocks(f"```\n{text}\n```", ids=True)[0].block.text == text


def test_moved_blocks_keep_their_ids_without_comments():
    old = to_blocks("one\n\ntwo\n\nthree")
    assert revise(old, "three\n\none\n\ntwo") == [old[2], old[0], old[1]]


def test_an_exclamation_mark_before_a_link_is_no_image():
    nodes = [node("Paragraph", "!go", annotations=[mark("Link", 1, 3, "x")])]
    assert shape(to_blocks(to_markdown(nodes))) == shape(nodes)


@pytest.mark.parametrize(
    "metadata", [{}, {"name": "a: b\n---\n😀", "n": 3, "on": True, "year": "2024", "theme": {"no": None}}]
)
@pytest.mark.parametrize("body", ["", "    code", "---\nlooks: like it\n---\n\ntext", "---\n\ntext\n\n---"])
def test_front_matter_is_read_as_a_yaml_library_writes_it(metadata, body):
    lines = yaml.safe_dump(metadata, allow_unicode=True) if metadata else ""
    assert split_front_matter(f"---\n{lines}---\n\n{body}") == (metadata, body)


def test_front_matter_as_people_type_it():
    text = "\ufeff--- \r\nname: No\r\nday: 2024-05-01\r\nv: 1.10\r\n7: 007\r\n---\r\nHi"
    assert split_front_matter(text) == ({"name": "No", "day": "2024-05-01", "v": "1.10", "7": "007"}, "Hi")


@pytest.mark.parametrize("lines", ["name: a: b", "a: &x [1]\nb: *x", "a: " + "[" * 3000])
def test_bad_front_matter_is_refused(lines):
    with pytest.raises(Malformed, match="not valid YAML"):
        split_front_matter(f"---\n{lines}\n---\n")
