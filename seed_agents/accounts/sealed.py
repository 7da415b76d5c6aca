"""Our cookies as a host app's tab keeps them. Reflex may write a tab's headers to disk or to Redis."""

import json
import secrets
from collections.abc import Mapping

from nacl.exceptions import CryptoError
from nacl.secret import Aead
from starlette.requests import cookie_parser

COOKIE = "seed_agents_sealed"
# Never stored: a socket ends with its process, and the next one brings the cookies again.
_cipher = Aead(secrets.token_bytes(Aead.KEY_SIZE))


def seal(sign_in_id: str, host: str, cookie: str) -> str:
    """A value for `COOKIE`. The id is left readable, to tell whose the tab is after a restart."""
    return f"{sign_in_id}.{_cipher.encrypt(json.dumps({'host': host, 'cookie': cookie}).encode()).hex()}"


def is_in(cookie_header: str) -> bool:
    return COOKIE in cookie_parser(cookie_header)


def owner(cookie_header: str) -> str:
    return cookie_parser(cookie_header).get(COOKIE, "").partition(".")[0]


def opened(host: str, cookie_header: str) -> Mapping[str, str]:
    """The headers to find a tab's sign-in by: those that were sealed, if any were."""
    box = cookie_parser(cookie_header).get(COOKIE, "").partition(".")[2]
    try:
        return json.loads(_cipher.decrypt(bytes.fromhex(box)))
    except (CryptoError, ValueError):
        return {"host": host, "cookie": cookie_header}
