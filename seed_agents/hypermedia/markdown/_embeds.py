"""Embeds in markdown: lines that stand for another document."""

from collections.abc import Callable
from functools import lru_cache

from ._limits import MarkdownLimitError
from ._syntax import EMBED_LINE, PARSER


def embed_line(link: str) -> str:
    return f'<{link}> <!-- type:Embed attrs:{{"view":"Content"}} -->'


def embedded_links(markdown: str) -> list[str]:
    return list(_by_line(markdown).values()) if "type:Embed" in markdown else []


def replace_embeds(markdown: str, text_of: Callable[[str], str]) -> str:
    """Every other character stays as it is. `text_of` is given each link in turn."""
    if not embedded_links(markdown):
        return markdown
    lines = markdown.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, link in _by_line(markdown).items():
        marker = lines[number].partition("<hm://")[0]
        margin = "".join(each if each in ">\t" else " " for each in marker)
        lines[number] = marker + text_of(link).replace("\n", f"\n{margin}")
    return "\n".join(lines)


@lru_cache(maxsize=128)
def _by_line(markdown: str) -> dict[int, str]:
    """Parsed, because a line in a code block is no embed. A prompt is asked about before every reply."""
    try:
        embeds = [token for token in PARSER.parse(markdown) if token.type == "embed"]
    except MarkdownLimitError:
        return {}
    return {
        each.map[0]: found[1] for each in embeds if each.map and (found := EMBED_LINE.match(each.content))
    }
