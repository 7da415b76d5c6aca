"""Markdown to Hypermedia blocks and back.

A model reads the markdown as plain text, so a round trip keeps the characters that were typed: `__init__`
must not come back as `**init**`. What blocks have no field for rides in optional attributes (`marker`,
`level`, `number`, `align`, `title`), present only where the text departs from the default.
"""

from ._embeds import embed_line, embedded_links, replace_embeds
from ._front_matter import split_front_matter
from ._limits import MAX_COLUMNS, MAX_DEPTH, MarkdownLimitError
from ._read import to_blocks
from ._revise import revise
from ._write import to_markdown

__all__ = [
    "MAX_COLUMNS",
    "MAX_DEPTH",
    "MarkdownLimitError",
    "embed_line",
    "embedded_links",
    "replace_embeds",
    "revise",
    "split_front_matter",
    "to_blocks",
    "to_markdown",
]
