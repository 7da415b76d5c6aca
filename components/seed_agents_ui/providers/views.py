"""What the provider components show. None of it holds a key."""

from dataclasses import dataclass, field


@dataclass
class ProviderKind:
    id: str = ""
    label: str = ""
    key_page: str = ""
    self_hosted: bool = False
    """It has a base URL to edit, and its key is optional."""


@dataclass
class ProviderView:
    name: str
    kind: str
    detail: str
    has_key: bool = False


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
