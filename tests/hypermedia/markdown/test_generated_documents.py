"""Seeded documents with emoji and tables, beside Seed's own package and through edits."""

from random import Random

from seed_agents.hypermedia.changes import walk
from seed_agents.hypermedia.markdown import revise, split_front_matter, to_blocks, to_markdown
from seed_agents.protocol.blocks import BlockNode
from tests.support.block_trees import shape
from tests.support.sdk import run_sdk
from tests.support.seed_prompt import seed_blocks

WORDS = ["pear", "café", "😀", "👩🏽‍🌾", "𝒳", "种子", "42"]
STYLES = ["{}", "{}", "**a{}b**", "_a{}b_", "~~a{}b~~", "`{}`", "[{}](https://x.example)", "<hm://z6Mk/a>"]


def document(random):
    def line():
        return " ".join(
            random.choice(STYLES).format(random.choice(WORDS)) for _ in range(random.randint(1, 4))
        )

    def table():
        width = random.randint(1, 4)
        rows = [[line() for _ in range(width)] for _ in range(random.randint(2, 4))]
        return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * width, *rows[1:]])

    kinds = [
        line,
        table,
        lambda: f"# {line()}\n\n{line()}\n\n## {line()}\n\n{line()}",
        lambda: f"{line()}\n\n- {line()}\n  1. {line()}\n- {line()}",
        lambda: f"```py\n{line()}\n```",
        lambda: "$$\nx^2\n$$",
    ]
    return "\n\n".join(random.choice(kinds)() for _ in range(random.randint(1, 6)))


def in_code_points(tree):
    """The package's parser counts UTF-16 units, unlike Seed's editor."""
    nodes = [BlockNode.from_wire(each) for each in tree]
    for block in (each.block for each in walk(nodes)):
        units = block.text.encode("utf-16-le")
        for mark in block.annotations:
            for offsets in (mark.starts, mark.ends):
                offsets[:] = [len(units[: 2 * offset].decode("utf-16-le")) for offset in offsets]
    return nodes


def ids(nodes):
    return [each.block.id for each in walk(nodes) if "columnId" not in each.block.attributes]


def test_the_sdk_reads_the_same_trees_and_ids_and_we_read_its_markdown():
    texts = [document(Random(seed)) for seed in range(60)]
    ours = [to_blocks(text) for text in texts]
    theirs = run_sdk(
        """const { parseMarkdown, markdownBlockNodesToHMBlockNodes, blocksToMarkdown } = await sdk();
        const read = (text) => markdownBlockNodesToHMBlockNodes(parseMarkdown(text).tree);
        return input.map(([plain, named]) =>
          [read(plain), read(named), blocksToMarkdown({ metadata: {}, content: read(named) })]);""",
        [[text, to_markdown(nodes, ids=True)] for text, nodes in zip(texts, ours, strict=True)],
    )
    for text, nodes, (plain, named, written) in zip(texts, ours, theirs, strict=True):
        assert shape(in_code_points(plain)) == shape(nodes), text
        for read in (in_code_points(named), to_blocks(split_front_matter(written)[1], ids=True)):
            assert (shape(read), ids(read)) == (shape(nodes), ids(nodes)), written


def test_any_edit_says_what_was_typed_and_uses_each_id_once():
    for seed in range(60):
        random = Random(seed)
        old, with_ids = [*seed_blocks(), *to_blocks(document(random))], bool(seed % 2)
        lines = to_markdown(old, ids=with_ids).split("\n")
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(lines))
            lines[at : at + random.randint(0, 2)] = random.choice(
                [[], [random.choice(lines)], ["", "## New", ""]]
            )
        text = "\n".join(lines)
        revised = revise(old, text, ids=with_ids)
        said = [
            to_markdown(to_blocks(to_markdown(each))).split()
            for each in (revised, to_blocks(text, ids=with_ids))
        ]
        assert said[0] == said[1], text
        assert len({each.block.id for each in walk(revised)}) == len(list(walk(revised))), text
