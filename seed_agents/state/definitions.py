"""What a person typed, as the fields of an agent's definition, and back."""

import asyncio

from seed_agents.client import Refusal
from seed_agents.hypermedia.markdown import revise, to_markdown
from seed_agents.protocol.blocks import BlockNode, RichText

MAX_PROMPT_BYTES = 64 * 1024


def agent_name(typed: str) -> str:
    if not (name := typed.lstrip("\ufeff").strip()):
        raise Refusal("The agent needs a name.")
    return name


async def prompt_blocks(markdown: str, before: RichText = "") -> list[BlockNode]:
    """Blocks, because Seed's own server flattens nested lists when it converts markdown itself.

    They keep the ids of the blocks `before`, and all that the editor could not show of those.
    """
    if not markdown.strip():
        raise Refusal("The agent needs a system prompt.")
    if len(markdown.encode(errors="replace")) > MAX_PROMPT_BYTES:
        raise Refusal(f"A system prompt can hold {MAX_PROMPT_BYTES // 1024} KiB.")
    return await asyncio.to_thread(revise, [] if isinstance(before, str) else before, markdown)


def prompt_markdown(prompt: RichText) -> str:
    return prompt if isinstance(prompt, str) else to_markdown(prompt)
