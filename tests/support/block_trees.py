"""Building block trees, and reducing them to something that can be compared."""

from seed_agents.protocol.blocks import Annotation, Block, BlockNode


def node(kind, text="", *children, link=None, annotations=(), id="id", **attributes):
    block = Block(id=id, type=kind, text=text, link=link, annotations=annotations, attributes=attributes)
    return BlockNode(block=block, children=children)


def mark(kind, start, end, link=None):
    return Annotation(type=kind, starts=[start], ends=[end], link=link)


def shape(nodes, columns=()):
    """Everything but the random ids and the defaults. A cell names its column by position."""
    shapes = []
    for item in nodes:
        block = item.block
        attributes = {name: value for name, value in block.attributes.items() if value != "Group"}
        if "columnId" in attributes:
            attributes["columnId"] = columns.index(attributes["columnId"])
        marks = sorted((a.type, a.starts, a.ends, a.link) for a in block.annotations)
        inner = [child.block.id for child in item.children] if block.type == "Table" else columns
        shapes.append((block.type, block.text, block.link, marks, attributes, shape(item.children, inner)))
    return shapes
