"""Reads the address that OpenAI sends a browser back to, as it arrives or as a person pastes it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.pasted import unwrap

PATH = "/auth/callback"

_PARAMETER = re.compile(r"(?:^|[?&#\s])(code|state|client_id|error)=([^\s&#\"'<>()\[\]]*)")
_BARE_CODE = re.compile(r"(?!sk-)([\w.~%+=-]+)(?:#([\w-]+))?", re.ASCII)


@dataclass(frozen=True)
class Redirect:
    code: str = field(default="", repr=False)
    state: str | None = None
    """None if only the code was pasted."""
    client_id: str = ""
    error: str = ""


def read_redirect(pasted: str) -> Redirect:
    # Mail and terminals break long lines, and a copy from a page's source has escaped ampersands.
    text = "".join(map(str.strip, unwrap(pasted, "address").splitlines())).replace("&amp;", "&")
    found = {name: unquote_plus(value) for name, value in _PARAMETER.findall(text)}
    if found.get("code") or found.get("error"):
        state = found.pop("state", "" if "?" in text else None)
        return Redirect(state=state, **found)
    if "code_challenge=" in text:
        raise Malformed(
            "That is the sign-in page's own address. Sign in there, then paste the one that you end up at."
        )
    if bare := _BARE_CODE.fullmatch(text):
        return Redirect(unquote_plus(bare[1].replace("+", "%2B")), bare[2])
    raise Malformed(f"That holds no sign-in code. Paste the whole address, which has {PATH}?code= in it.")
