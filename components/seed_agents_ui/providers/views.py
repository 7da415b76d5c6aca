"""What the provider components show. None of it holds a key."""

from dataclasses import dataclass, field
from itertools import count
from typing import Literal


@dataclass
class ProviderKind:
    id: str = ""
    label: str = ""
    key_page: str = ""
    self_hosted: bool = False
    """It has a base URL to edit, and its key is optional."""
    has_sign_in: bool = False


@dataclass
class ProviderView:
    name: str
    kind: str
    detail: str = ""
    has_key: bool = False
    base_url: str = ""
    signs_in: bool = False
    """It uses Sign in with ChatGPT in place of a key."""
    expired: bool = False


@dataclass
class ProviderServer:
    """The agents server that keeps the providers."""

    label: str = ""
    """Empty if it is the only one."""
    key_refusal: str = ""
    """Why no key may be sent to it."""
    offers_sign_in: bool = False


@dataclass
class ProviderSignIn:
    step: Literal["", "starting", "waiting", "checking", "failed"] = ""
    url: str = ""
    listening: bool = False
    """The server may catch the redirect, so that nothing need be pasted."""


@dataclass
class ProviderForm:
    """With no `kind`, the dialog shows its list."""

    kind: ProviderKind = field(default_factory=ProviderKind)
    name: str = ""
    base_url: str = ""
    editing: bool = False
    has_key: bool = False
    saving: bool = False
    check_failed: bool = False
    """Listing models failed, so the form offers to save without that check."""


def unused_name(label: str, taken: list[str]) -> str:
    names = (label if number == 1 else f"{label} {number}" for number in count(1))
    return next(name for name in names if name not in taken)
