"""Seed's rich text, in which prompts and messages travel."""

from seed_agents.protocol.model import JsonMap, WireModel


class Annotation(WireModel):
    """Marks half-open ranges of a block's text, counted in code points."""

    type: str
    starts: list[int] = []
    ends: list[int] = []
    link: str | None = None
    attributes: JsonMap | None = None


class Block(WireModel):
    id: str
    type: str
    text: str = ""
    link: str | None = None
    annotations: list[Annotation] = []
    attributes: JsonMap = {}


class BlockNode(WireModel):
    block: Block
    children: list["BlockNode"] = []


RichText = str | list[BlockNode]
"""Markdown or blocks."""
