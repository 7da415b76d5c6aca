"""The README and the pages under docs/, parsed."""

from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = {
    path: MarkdownIt("js-default", {"html": True}).parse(path.read_text(encoding="utf-8"))
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


class Block(NamedTuple):
    page: str
    language: str
    code: str


BLOCKS = [
    Block(path.stem, token.info, token.content)
    for path, tokens in PAGES.items()
    for token in tokens
    if token.type == "fence"
]


def spans_of(path):
    """The page's links, images, code spans and pieces of text."""
    return [child for token in PAGES[path] for child in token.children or ()]
