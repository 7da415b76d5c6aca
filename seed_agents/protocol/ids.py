"""Accounts and Seed documents, as people paste them."""

import re
from urllib.parse import unquote

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import principal_of
from seed_agents.protocol.pasted import unwrap

_LINK = re.compile(
    r"(?:hm://|(?:https?://)?[^/\s]+/hm/(?:profile/|contact/)?|@)?([^/?#]*)([^?#]*)", re.IGNORECASE
)


def clean_account_id(pasted: str) -> str:
    """The `z6Mk…` id, out of a mention or a link to the account."""
    account_id, _ = _split(unwrap(pasted, "account id"))
    principal_of(account_id)
    return account_id


def clean_hm_url(pasted: str) -> str:
    """`hm://<account>/<path>`, out of a link that may name a gateway, a version, a view or a block."""
    account_id, path = _split(unwrap(pasted, "address"))
    try:
        principal_of(account_id)
    except Malformed:
        raise Malformed("Use an address that starts with hm://z6Mk, or a link with /hm/z6Mk in it.") from None
    steps = [step for step in unquote(path).partition("/:")[0].split("/") if step]
    return "/".join([f"hm://{account_id}", *steps])


def _split(link: str) -> tuple[str, str]:
    found = _LINK.match(link)
    assert found
    return found[1], found[2]
