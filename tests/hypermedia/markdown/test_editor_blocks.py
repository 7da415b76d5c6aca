"""Blocks as an editor or another client sends them, into the text a model reads."""

import pytest

from seed_agents.hypermedia.markdown import MAX_DEPTH, MarkdownLimitError, to_markdown
from tests.support.block_trees import mark, node


@pytest.mark.parametrize(
    ("text", "marks", "markdown"),
    [
        ("a bold b", [mark("Bold", 1, 7)], "a **bold** b"),
        ("unreal", [mark("Italic", 2, 4)], "un*re*al"),
        ("a b c", [mark("Bold", 0, 3), mark("Italic", 2, 5)], "**a _b_** _c_"),
        ("abcd", [mark("Bold", 2, 4), mark("Bold", 0, 2), mark("Bold", 1, 3)], "**abcd**"),
        ("a.b", [mark("Bold", 1, 2)], "a<strong>.</strong>b"),
        ("ab", [mark("Link", 0, 1, "x"), mark("Link", 1, 2, "y")], "[a](x)[b](y)"),
        ("a\n- b", [mark("Code", 0, 5)], "`a`\n`- b`"),
        ("run", [mark("Code", 0, 3), mark("Bold", 0, 3)], "**`run`**"),
        ("abc", [mark("Bold", -5, 99), mark("Italic", 2, 1), mark("TextColor", 0, 1)], "**abc**"),
        ("Ann", [mark("Embed", 0, 3, "hm://z6Mk")], "[Ann](hm://z6Mk)"),
        ("*stars* in snake_case", [], r"\*stars\* in snake_case"),
        ("# one\n2. two", [], "\\# one\n2\\. two"),
    ],
)
def test_annotations(text, marks, markdown):
    assert to_markdown([node("Paragraph", text, annotations=marks)]) == markdown


@pytest.mark.parametrize(
    ("block", "markdown"),
    [
        (node("Poll", "Lunch?", node("Choice", "Soup")), "Lunch?\n\nSoup"),
        (node("File", link="ipfs://cid", name="a.pdf"), "[a.pdf](ipfs://cid)"),
        (node("Video", link="https://x.example/v"), "[https://x.example/v](https://x.example/v)"),
        (node("Heading", "One\nline", node("Heading", "Two"), level="x"), "# One line\n\n## Two"),
        (node("Paragraph", "Grid", node("Paragraph", "cell"), childrenType="Grid"), "Grid\n\ncell"),
    ],
)
def test_blocks_without_markdown_of_their_own_keep_their_content(block, markdown):
    assert to_markdown([block]) == markdown


def test_cells_go_under_the_column_they_name():
    row = node("TableRow", "", node("Paragraph", "two\nlines", columnId="b"))
    table = node("Table", "", node("TableColumn", id="a"), node("TableColumn", id="b"), row)
    assert to_markdown([table]) == "|  |  |\n| --- | --- |\n|  | two<br>lines |"


def test_too_deep_a_tree_is_refused():
    tree = node("Paragraph", "leaf")
    for _ in range(MAX_DEPTH):
        tree = node("Paragraph", "", tree)
    with pytest.raises(MarkdownLimitError, match="levels deep"):
        to_markdown([tree])
