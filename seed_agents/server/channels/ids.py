"""Channel and user ids as people paste them."""

import re
from typing import Literal

from seed_agents.protocol.channels import PLATFORM_LABELS
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.pasted import unwrap

_FORMS = {
    ("telegram", "channel"): (r"(-?[1-9][0-9]{0,19})", "a number, such as -1001234567890"),
    ("telegram", "user"): (r"([1-9][0-9]{0,19})", "a number, not a @username"),
    ("discord", "channel"): (
        r"(?:<?#|https://[\w.]*discord\.com/channels/[\w@]+/)?([1-9][0-9]{14,19})>?/?",
        "a long number: use Copy Channel ID",
    ),
    ("discord", "user"): (r"(?:<?@!?)?([1-9][0-9]{14,19})>?", "a long number: use Copy User ID"),
    ("slack", "channel"): (
        r"(?:https://[\w.-]+\.slack\.com/(?:archives|client/\w+)/)?([CDG](?=[A-Z]*[0-9])[A-Z0-9]{8,20})/?",
        "like C0123456789, not the channel's name",
    ),
    ("slack", "user"): (r"([UW](?=[A-Z]*[0-9])[A-Z0-9]{8,20})", "like U0123456789, not the person's name"),
    ("kakao", "channel"): (r"([0-9a-f]{24})", "the bot's id: 24 digits and letters from a to f"),
    ("kakao", "user"): (r"([\w-]{1,128})", "the botUserKey that a skill request carries"),
}


def clean_id(platform: str, kind: Literal["channel", "user"], pasted: str) -> str:
    pattern, advice = _FORMS[platform, kind]
    text = re.sub("^[\u2010-\u2015\u2212]", "-", unwrap(pasted, f"{kind} id"))
    if not (found := re.fullmatch(pattern, text, re.IGNORECASE | re.ASCII)):
        raise Refusal(f"A {PLATFORM_LABELS[platform]} {kind} id is {advice}.")
    if platform == "slack":
        return found[1].upper()
    return found[1].lower() if kind == "channel" else found[1]
