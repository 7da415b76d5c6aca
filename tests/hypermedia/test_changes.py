import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.hypermedia.changes import content_ops, flat_tree, metadata_ops
from seed_agents.hypermedia.markdown import to_blocks
from seed_agents.protocol.blocks import Block, BlockNode
from seed_agents.protocol.errors import Malformed
from tests.support.seed_site.store import State

seeded = settings(derandomize=True, max_examples=100, deadline=None)


@st.composite
def trees(draw):
    """Over the same few ids, so that two of them differ by moves, edits, additions and removals."""
    top, placed = [], []
    for id_ in draw(st.lists(st.sampled_from("abcdefg"), unique=True)):
        node = BlockNode(block=Block(id=id_, type="Paragraph", text=draw(st.sampled_from(["", "x", "🌱"]))))
        draw(st.sampled_from([top, *(each.children for each in placed)])).append(node)
        placed.append(node)
    return top


@seeded
@given(trees(), trees(), trees())
def test_the_operations_lead_from_any_tree_to_any_other(first, second, third):
    state, old = State(), []
    for new in (first, second, third):
        for op in content_ops(old, new):
            state.apply(op)
        assert state.tree() == flat_tree(new)
        assert content_ops(new, new) == []
        old = new


def test_an_insertion_moves_only_the_blocks_up_to_it():
    one, two, three, new = to_blocks("One\n\nTwo\n\nThree\n\nNew")
    replace, move = content_ops([one, two, three], [one, new, two, three])
    assert (replace["block"]["text"], move["blocks"]) == ("New", [one.block.id, new.block.id])


def test_metadata_names_only_what_differs():
    old = {"name": "Plan", "done": 1, "bed": {"side": "north", "rows": 2}, "owner": {"name": "Ada"}}
    [op] = metadata_ops(old, {"name": "Plan", "done": True, "bed": {"rows": 3}, "owner": None, "never": None})
    changed = {".".join(each["key"]): each["value"] for each in op["attrs"]}
    assert changed == {"done": True, "bed.rows": 3, "owner.name": None}
    with pytest.raises(Malformed, match="but depth is 1"):
        metadata_ops({}, {"depth": 1.5})
