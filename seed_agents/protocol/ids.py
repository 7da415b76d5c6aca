"""Ids of accounts and of Seed resources: printed, parsed, and found in what people paste."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import parse_qs, quote, unquote

from seed_agents.protocol.errors import Malformed
from seed_agents.protocol.keys import principal_of
from seed_agents.protocol.pasted import unwrap

MAX_NAME_LENGTH = 80

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_URL = re.compile(
    r"(?:(?P<scheme>hm://)|https?://[^/\s?#]+/hm/(?P<page>profile/|contact/)?)"
    r"(?P<account>[^/?#]+)(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.IGNORECASE,
)
_DOMAIN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+", re.IGNORECASE)
_FRAGMENT = re.compile(r"(?P<id>.+?)(?:(?P<children>\+)|\[(?P<start>\d{1,9}):(?P<end>\d{1,9})\])?", re.DOTALL)
_TSID = re.compile(r"z[1-9A-HJ-NP-Za-km-z]{13,14}")
_NOT_IN_A_STEP = re.compile(r"[\s%?#<>]")
_EXPECTED = "Use an address that starts with hm://z6Mk, or a link with /hm/z6Mk in it."
_PERSON_IN_LINK = re.compile(
    r"/:(?:profile|membership|followers|following)/(?P<shown>[^/]+)$"
    r"|(?:^hm://|/hm/(?:profile/|contact/)?)(?P<own>[^/]+)(?:/:[a-z-]+)?$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class BlockRef:
    id: str
    with_children: bool = False
    span: tuple[int, int] | None = None
    """A half-open range of the block's text."""

    @classmethod
    def parse(cls, fragment: str) -> "BlockRef | None":
        if (found := _FRAGMENT.fullmatch(unquote(fragment))) is None:
            return None
        span = (int(found["start"]), int(found["end"])) if found["start"] else None
        return cls(found["id"], bool(found["children"]), span)

    def __str__(self) -> str:
        return self.id + (f"[{self.span[0]}:{self.span[1]}]" if self.span else "+" * self.with_children)


@dataclass(frozen=True, slots=True)
class HmId:
    """A document, a comment or a view of one. `str()` gives its `hm://` address."""

    account: str
    """An account id, or a domain that stands for the account registered there."""
    steps: tuple[str, ...] = ()
    version: str | None = None
    latest: bool = False
    """The version only records what its author saw: readers get the newest."""
    block: BlockRef | None = None
    view: str | None = None
    """What follows `/:`, such as `directory` or `comments/<comment id>`."""

    @classmethod
    def at(cls, account: str, path: str = "", version: str | None = None) -> "HmId":
        return cls(account, tuple(step for step in path.split("/") if step), version)

    @classmethod
    def parse(cls, url: str) -> "HmId":
        """From an `hm://` address or a gateway's `/hm/<account>/…` link. Raises `Malformed`."""
        if (found := _URL.fullmatch(url.strip())) is None:
            raise Malformed(_EXPECTED)
        account = found["account"]
        if found["scheme"] and _DOMAIN.fullmatch(account):
            account = account.lower()
        elif not is_account_id(account):
            raise Malformed(_EXPECTED)
        path, _, view = found["path"].replace("/%3A", "/:").partition("/:")
        query = parse_qs(found["query"] or "", keep_blank_values=True)
        version = query.get("v", [""])[0] or None
        return replace(
            cls.at(account, unquote(path), version),
            latest=version is not None and "l" in query,
            block=BlockRef.parse(found["fragment"] or ""),
            view="profile" if found["page"] else view.strip("/") or None,
        )

    @classmethod
    def find(cls, url: str) -> "HmId | None":
        """The same, for a link that may well be to something else."""
        with suppress(Malformed):
            return cls.parse(url)
        return None

    @property
    def path(self) -> str:
        """As blobs have it: `/a/b`, or empty for the home document."""
        return "".join(f"/{step}" for step in self.steps)

    @property
    def base(self) -> "HmId":
        """Without version, block or view."""
        return HmId(self.account, self.steps)

    @property
    def names_a_domain(self) -> bool:
        return "." in self.account

    @property
    def comment_id(self) -> str | None:
        """`<author>/<tsid>`, if the address has the shape of a comment's."""
        return self.account + self.path if len(self.steps) == 1 and _TSID.fullmatch(self.steps[0]) else None

    @property
    def comment(self) -> "HmId | None":
        """The comment that it names, by the comment's own id or as a view of its document."""
        match (self.view or "").split("/"):
            case ["comments" | "comment" | "discussions", author, tsid]:
                return HmId.at(author, tsid)
        return self.base if self.comment_id else None

    def on_site(self, site_url: str) -> str:
        """The link that opens it in a browser."""
        return f"{site_url.rstrip('/')}/hm/{str(self).removeprefix('hm://')}"

    def __str__(self) -> str:
        path = "".join(f"/{_escaped(step)}" for step in self.steps)
        # A view is kept as it was written, escapes and all.
        view = "/:" + "%".join(map(_escaped, self.view.split("%"))) if self.view else ""
        query = f"?v={quote(self.version)}{'&l' * self.latest}" if self.version else ""
        block = f"#{_escaped(str(self.block))}" if self.block else ""
        return f"hm://{self.account}{path}{view}{query}{block}"


def _escaped(text: str) -> str:
    return _NOT_IN_A_STEP.sub(lambda bad: quote(bad[0]), text)


def is_account_id(text: str) -> bool:
    with suppress(Malformed):
        return bool(principal_of(text))
    return False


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


def id_in_link(pasted: str) -> str:
    """The id of an agent or a chat, given bare or as the address of its page."""
    return re.split("[?#]", pasted)[0].strip().rstrip("/").rpartition("/")[2]


def short_account_id(account_id: str) -> str:
    """Every id starts alike, so it is the end that tells them apart."""
    return f"{account_id[:4]}…{account_id[-6:]}"


def clean_name(name: str | None) -> str:
    """What an account or a space calls itself, as one short line that cannot reorder the text around it."""
    line = " ".join(_CONTROLS.sub(" ", (name or "")[: 4 * MAX_NAME_LENGTH]).split())
    return line[:MAX_NAME_LENGTH]


def clean_hm_url(pasted: str) -> str:
    """`hm://<account>/<path>`, out of a link that may name a gateway, a version, a view or a block."""
    text = unwrap(pasted, "address").lstrip("@")
    if "://" not in text:
        text = f"hm://{text}" if text.startswith("z6Mk") else f"https://{text}"
    found = HmId.parse(text)
    if found.names_a_domain:
        raise Malformed(_EXPECTED)
    return f"hm://{found.account}{found.path}"
