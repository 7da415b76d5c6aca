"""Blocks as Seed's own editor makes them, with much that markdown has no way to say."""

from seed_agents.protocol.blocks import Annotation, Block, BlockNode
from tests.support.block_trees import mark, node


def coloured(start, end):
    return Annotation(type="TextColor", starts=[start], ends=[end], attributes={"value": "red"})


def seed_blocks(person="hm://z6MkAnn", page="hm://z6MkAnn/notes"):
    def row(id, *texts, **attributes):
        cells = [
            node("Paragraph", text, id=f"{id}{column}", columnId=column)
            for text, column in zip(texts, "ab", strict=True)
        ]
        return node("TableRow", "", *cells, id=id, **attributes)

    marks = [coloured(14, 20), mark("Embed", 25, 26, person)]
    columns = [node("TableColumn", id="a", width=120), node("TableColumn", id="b")]
    items = [node("Paragraph", "First", id="one"), node("Paragraph", "Second", id="two")]
    return [
        node("Heading", "Rules", id="title", childrenType="Group"),
        node("Paragraph", "Be brief 😀 in urgent for \ufffc.", id="rule", annotations=marks, align="center"),
        node("Paragraph", "", id="gap"),
        node("Paragraph", "Outer", node("Paragraph", "Indented", id="inner"), id="outer"),
        node("Paragraph", "", *items, id="list", childrenType="Ordered"),
        node(
            "Paragraph",
            "Said",
            node("Paragraph", "Quoted", id="quoted"),
            id="said",
            childrenType="Blockquote",
        ),
        node("Paragraph", "Upper\n\nLower", id="halves"),
        node("Embed", link=page, id="embed", view="Content"),
        node("File", link="ipfs://bafyfile", id="file", name="plan.pdf", size=12),
        node("Button", link="https://x.example/go", id="button", name="Go", alignment="center"),
        node("Query", id="query", query={"includes": [{"space": "z6MkAnn", "path": "a-->b|c"}]}),
        node("Table", "", *columns, row("r", "Tea", "Hot"), row("s", "Ice", "Cold"), id="table"),
        node("Code", "x = 1", id="code", language="py"),
        node("Math", "x^2", id="math"),
        BlockNode(
            block=Block.from_wire({"id": "poll", "type": "Poll", "text": "Lunch?", "revision": "bafy"})
        ),
    ]
