"""Accounts and Seed documents, as people paste them."""

import re
from urllib.parse import unquote

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import principal_of
from seed_agents.protocol.pasted import unwrap

_LINK = re.compile(
    r"(?:hm://|(?:https?://)?[^/\s]+/hm/(?:profile/|contact/)?|@)?([^/?#]*)([^?#]*)", re.IGNORECASE
)
_PERSON_IN_LINK = re.compile(
    r"/:(?:profile|membership|followers|following)/(?P<shown>[^/]+)$"
    r"|(?:^hm://|/hm/(?:profile/|contact/)?)(?P<own>[^/]+)(?:/:[a-z-]+)?$",
    re.IGNORECASE,
)


def clean_account_id(pasted: str) -> str:
    """The id of the person, out of a mention, an `hm://` address or a link to their profile."""
    text = unquote(re.split("[?#]", unwrap(pasted, "account id"))[0]).lstrip("@").rstrip("/.")
    if len(re.findall(r"[\s,;]z6Mk", f" {text}")) > 1:
        raise Malformed("That is more than one account id. Enter one z6Mk… id at a time.")
    if "/" in text:
        # A document's address names the account whose space it is in, which may not be the person meant.
        if (link := _PERSON_IN_LINK.search(text)) is None:
            raise Malformed(
                "That link does not name one person. Paste their account id, which starts with z6Mk."
            )
        text = link["shown"] or link["own"]
    principal_of(text)
    return text


def short_account_id(account_id: str) -> str:
    """Every id starts alike, so it is the end that tells them apart."""
    return f"{account_id[:4]}…{account_id[-6:]}"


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
