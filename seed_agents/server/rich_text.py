"""A prompt arrives as markdown or as blocks. Clients are sent the blocks, and models the markdown."""

from seed_agents.hypermedia.markdown import MarkdownLimitError, to_blocks, to_markdown
from seed_agents.protocol.blocks import BlockNode, RichText
from seed_agents.protocol.errors import Refusal
from seed_agents.server.text import check_size

LARGEST_KIB = 64


def in_both_forms(what: str, prompt: RichText) -> tuple[str, list[BlockNode]]:
    """Slow for a long prompt, so call it on a thread and outside a transaction."""
    try:
        markdown = prompt if isinstance(prompt, str) else to_markdown(prompt)
        check_size(what, markdown, LARGEST_KIB)
        return markdown, to_blocks(prompt) if isinstance(prompt, str) else prompt
    except MarkdownLimitError as problem:
        raise Refusal(str(problem)) from None
