"""One edited block, with what its markdown never showed put back."""

import re
from bisect import bisect_right
from difflib import SequenceMatcher
from itertools import accumulate

from seed_agents.protocol.blocks import Annotation, Block

from ._annotations import STYLES

_WORDS = re.compile(r"\w+|\W")


def merge(old: Block, shown: Block, new: Block) -> Block:
    """`shown` is what the markdown of `old` reads as, and `new` what that was edited into."""
    fields = {
        name: getattr(new, name) for name in ("type", "link") if getattr(new, name) != getattr(shown, name)
    }
    reworded = (new.text, new.annotations) != (shown.text, shown.annotations)
    # A file that was shown as a link, say, and then edited as one.
    if "type" in fields or (reworded and shown.type != old.type):
        return new.model_copy(update={"annotations": _annotations(old, new)})
    attributes = {
        name: value
        for name, value in old.attributes.items()
        if name in new.attributes or name not in shown.attributes
    } | {name: value for name, value in new.attributes.items() if value != shown.attributes.get(name)}
    if reworded:
        fields |= {"text": new.text, "annotations": _annotations(old, new)}
    if attributes != old.attributes:
        fields["attributes"] = attributes
    return old.model_copy(update=fields)


def _annotations(old: Block, new: Block) -> list[Annotation]:
    linked = {(each.type, each.link): each for each in old.annotations if each.link}
    kept = []
    for each in new.annotations:
        before = linked.get((each.type, each.link or ""))
        hidden = {
            k: v for k, v in ((before and before.attributes) or {}).items() if k not in ("marker", "title")
        }
        kept.append(
            each.model_copy(update={"attributes": hidden | (each.attributes or {})}) if hidden else each
        )
    unshown = [each for each in old.annotations if each.type not in STYLES]
    edits = _edits(old.text, new.text) if unshown else []
    for each in unshown:
        ranges = [
            (_moved(start, edits, is_end=False), _moved(end, edits, is_end=True))
            for start, end in zip(each.starts, each.ends, strict=False)
        ]
        if ranges := [(start, end) for start, end in ranges if start < end]:
            starts, ends = map(list, zip(*ranges, strict=True))
            kept.append(each.model_copy(update={"starts": starts, "ends": ends}))
    return kept


_Edit = tuple[int, int, int, int]
"""A stretch of the old text, and the stretch of the new one that stands for it."""


def _edits(old: str, new: str) -> list[_Edit]:
    """Compared word by word, which is quick, and keeps a colour on a word that was respelled."""
    before, after = _WORDS.findall(old), _WORDS.findall(new)
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (before, after))
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [(old_at[a], old_at[b], new_at[c], new_at[d]) for _, a, b, c, d in steps if a < b]


def _moved(offset: int, edits: list[_Edit], *, is_end: bool) -> int:
    if not edits:
        return 0
    index = max(bisect_right(edits, offset - is_end, key=lambda edit: edit[0]) - 1, 0)
    start, end, new_start, new_end = edits[index]
    return new_end if offset >= end else min(new_start + max(offset - start, 0), new_end)
