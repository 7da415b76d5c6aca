import re
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.hypermedia.markdown import to_blocks, to_markdown
from tests.support.block_trees import mark, node, shape

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

INLINE = [*"ab é😀*_`~[]()<>!\\#-+|$&:.", "**", "~~", "1.", "<u>", "</u>", "](x)", "<hm://z>", "&amp;"]
BLOCK = [
    "\n",
    "\n",
    "\n\n",
    "\n- ",
    "\n  ",
    "\n2. ",
    "\n> ",
    "\n## ",
    "\n```\n",
    "\n$$\n",
    "\n|a|b|\n|-|-|\n",
]


def joined(pieces, size):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=size).map("".join)


lines = joined(INLINE, 10).map(str.strip).filter(bool)
prose = st.lists(lines, min_size=1, max_size=3).map("\n".join)


@st.composite
def styled_paragraphs(draw):
    text = draw(lines)
    edges = st.integers(0, len(text))
    kinds = st.lists(st.sampled_from(["Bold", "Italic", "Strike", "Underline", "Link", "Code"]), max_size=3)
    marks = [
        mark(kind, *sorted([draw(edges), draw(edges)]), link="x" if kind == "Link" else None)
        for kind in draw(kinds)
    ]
    return node("Paragraph", text, annotations=marks)


def styles(block):
    return {
        (annotation.type, annotation.link, index)
        for annotation in block.annotations
        for index in range(annotation.starts[0], annotation.ends[0])
        if block.text[index] != " "
    }


leaves = st.one_of(
    prose.map(lambda text: node("Paragraph", text)),
    joined(INLINE + BLOCK, 8).map(lambda text: node("Code", text, language="py")),
    prose.filter(lambda text: "$$" not in text).map(lambda text: node("Math", text)),
    lines.map(lambda text: node("Image", text, link="ipfs://a b(")),
    st.just(node("Embed", link="hm://z6Mk/a", view="Card")),
)
trees = st.recursive(
    leaves,
    lambda inner: st.builds(
        lambda text, children, style: node("Paragraph", text, *children, childrenType=style),
        prose,
        st.lists(inner, min_size=1, max_size=3),
        st.sampled_from(["Ordered", "Unordered"]),
    ),
    max_leaves=6,
)


@seeded
@given(st.lists(trees, max_size=3), lines)
def test_a_tree_survives_markdown(nodes, title):
    document = [node("Heading", title, *nodes)]
    assert shape(to_blocks(to_markdown(document))) == shape(document)


@seeded
@given(styled_paragraphs())
def test_overlapping_styles_survive_markdown(paragraph):
    [read] = to_blocks(to_markdown([paragraph]))
    assert (read.block.text, styles(read.block)) == (paragraph.block.text, styles(paragraph.block))


@seeded
@given(joined(INLINE + BLOCK, 25))
def test_any_text_keeps_its_words_and_settles_after_one_trip(text):
    once = to_markdown(to_blocks(text))
    assert Counter(re.findall("[abxzé😀]", once)) == Counter(re.findall("[abxzé😀]", text))
    assert to_markdown(to_blocks(once)) == once
