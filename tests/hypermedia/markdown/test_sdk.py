"""Our block trees beside those of Seed's own package."""

from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol.blocks import BlockNode
from tests.support.block_trees import shape
from tests.support.sdk import run_sdk

# The SDK counts UTF-16 units, joins lines, splits quotes by line and reads snake_case as italics,
# so none of those is here.
SHARED_GROUND = [
    "# One\n\ntext\n\n## Two\n\nmore\n\n# Three",
    "Lead-in\n\n- a\n  - b\n- [ ] c\n\nAfter",
    "# List only\n\n1. a\n2. b",
    "# List first\n\n- a\n- b\n\nAfter",
    "- a\n\n  b\n\n  ```\n  x\n  ```",
    "> quoted",
    "| a | b |\n| --- | --- |\n| 1 | **2** |",
    "```py\nx = 1\n```\n\n$$\nx^2\n$$\n\n![Caption](https://x.example/y.png)\n\n---",
    "<hm://z6Mk/x> [b](hm://z6Mk) <u>u</u> **a _b_** ~~s~~ <https://x.example> `c`",
    r"a<b, $5 and \*stars\*",
]


def wire(text):
    return [item.to_wire() for item in to_blocks(text)]


def test_both_read_markdown_into_the_same_tree():
    trees = run_sdk(
        """const { parseMarkdown, markdownBlockNodesToHMBlockNodes } = await sdk();
        return input.map((text) => markdownBlockNodesToHMBlockNodes(parseMarkdown(text).tree));""",
        SHARED_GROUND,
    )
    for text, tree in zip(SHARED_GROUND, trees, strict=True):
        assert shape(to_blocks(text)) == shape([BlockNode.from_wire(item) for item in tree]), text


def test_the_sdk_accepts_our_blocks_with_their_extra_attributes():
    extras = '### *a* __b__ [c](d "e")\n\n3) f\n\n* ![g](h "i")\n\n| j |\n| ---: |'
    embed = '<hm://z6Mk> <!-- type:Embed attrs:{"view":"Card"} -->'
    problems = run_sdk(
        """const { HMBlockNodeSchema, HMBlockKnownSchema } = await sdk("hm-types");
        const check = (node) => [
          HMBlockNodeSchema.safeParse(node).error, HMBlockKnownSchema.safeParse(node.block).error,
          ...node.children.flatMap(check),
        ];
        return input.flatMap(check).filter(Boolean).map(String);""",
        wire("\n\n".join([*SHARED_GROUND, extras, embed])),
    )
    assert problems == []
