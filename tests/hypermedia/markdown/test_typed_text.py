"""Markdown as people type it, through blocks and back."""

import pytest

from seed_agents.hypermedia.markdown import MAX_COLUMNS, MAX_DEPTH, MarkdownLimitError, to_blocks, to_markdown
from seed_agents.protocol.blocks import BlockNode
from tests.support.block_trees import mark, node, shape

AS_TYPED = [
    "",
    "Files are in ~/memory and ~/tools; a<b, b>c, snake_case_name, $5 or $6, AT&T &amp; &#35;",
    "Edit __init__.py, src/*.py and tests/*.py; 2*3*4, 2 * 3, *one* or _other_, **kwargs",
    r"Match \d+\.\d+ in C:\Users\_me or \\server\share, and \(x^2\) or $a_1 * b_2$",
    r"\*not italic\* and [not]\(linked)",
    "\\# not a heading\n1\\. not a list",
    "one\ntwo  \n   three \\\n  --four",
    '<rules>\n  <rule id="1">Be brief.</rule>\n</rules>\n\n<!-- a note -->\n\n<b>x</b> <u>unclosed',
    "<u>under</u> <em>em</em> ~~gone~~ ***both*** **_a_** _**b**_ *a *b* c*",
    "<em>half [of</em> a link](x) and `` `a\nb ``",
    "---\nname: notes\n---\n\nTitle\n=====\n\n* * *",
    "## Starts at two\n\n#### Skips three\n\ntext\n\n# C#\n\n## Next",
    "Steps:\n\n1. a\n   - a\n     more of a\n   - b\n2. two\n\n   Aside.\n\n   ```sh\n   ls\n   ```\n5. e",
    "0) zero\n1) one\n\n* star\n\n+ plus",
    "- [ ] open\n- [x] done\n-\n- - nested",
    "> quoted\n> twice\n>\n> - item\n>\n> > deeper",
    "| a | b |\n| :--- | ---: |\n| `x\\|y` | **z**<br>w |\n|  | - 1 |",
    "````md title=x\n```\n  *raw*\n\n```\n````\n\n``a`b`` and `two\nlines`",
    "$$\na_1 *b* \\\\\n- c\n$$\n\n$$x$$",
    '![a *chart*](https://x.example/é.png "Title")\n\n![](ipfs://cid)\n\nsee ![icon](i.png) here',
    "[a](https://x.example/a_(b)?c=1&d=%20) [b](<a b>) <https://x.example/a_b_> <me@x.example> rows[](x)",
    "[![badge](b.svg)](https://x.example) [ref][1] [x](javascript:void)\n\n[1]: https://x.example",
    'Ask <hm://z6Mk/:profile>\n\n<hm://hyper.media/agent/guide> <!-- type:Embed attrs:{"view":"Content"} -->',
]


def round_trip(text):
    return to_markdown([BlockNode.from_wire(item.to_wire()) for item in to_blocks(text)])


@pytest.mark.parametrize("text", AS_TYPED)
def test_text_comes_back_as_typed(text):
    assert round_trip(text) == text


@pytest.mark.parametrize(
    ("typed", "tidied"),
    [
        ("\ufeff# Hi\r\n\r\none\r\ntwo\r\n", "# Hi\n\none\ntwo"),
        ("<rules>\n- a\n- b\n</rules>", "<rules>\n\n- a\n- b\n\n</rules>"),
        ("> a\n</quote>", "> a\n\n</quote>"),
        ("- a\n---", "- a\n\n---"),
        ("text\n\n    indented", "text\n\n```\nindented\n```"),
        ("a|b\n-|-\n1|2|extra", "| a | b |\n| --- | --- |\n| 1 | 2\\|extra |"),
    ],
)
def test_tidying_loses_nothing(typed, tidied):
    assert round_trip(typed) == tidied


def test_offsets_count_code_points():
    marks = [mark("Bold", 2, 4), mark("Embed", 5, 6, "hm://z6Mk")]
    assert shape(to_blocks("😀 **a😀** <hm://z6Mk>")) == shape(
        [node("Paragraph", "😀 a😀 \ufffc", annotations=marks)]
    )


def test_needed_escapes_are_not_part_of_the_text():
    assert shape(to_blocks(r"\*a\*")) == shape([node("Paragraph", "*a*")])


def test_every_block_gets_its_own_id():
    ids = {item.block.id for item in to_blocks("same\n\n" * 50)}
    assert len(ids) == 50
    assert {len(id) for id in ids} == {8}


def test_nesting_up_to_the_limit_is_kept():
    text = "- " * (MAX_DEPTH - 1) + "deep"
    assert round_trip(text) == text


@pytest.mark.parametrize(("marker", "count"), [("- ", MAX_DEPTH), ("- ", 5000), (">", 5000)])
def test_deeper_nesting_is_refused(marker, count):
    with pytest.raises(MarkdownLimitError, match=f"at most {MAX_DEPTH} levels"):
        to_blocks(marker * count + "x")


def test_too_wide_a_table_is_refused():
    with pytest.raises(MarkdownLimitError, match=f"at most {MAX_COLUMNS} columns"):
        to_blocks("|a" * (MAX_COLUMNS + 1) + "\n" + "|-" * (MAX_COLUMNS + 1))
