"""What the tool lists and their dialogs show."""

from collections.abc import Sequence
from dataclasses import dataclass

from seed_agents_ui.parts import Part


@dataclass(frozen=True)
class GrantView:
    name: str
    label: str
    summary: str
    icon: str
    """A Lucide name."""


@dataclass(frozen=True)
class Caveat:
    chip: str = ""
    help: str = ""


@dataclass(frozen=True)
class CustomToolView:
    name: str
    runtime: str
    summary: str
    caveat: Caveat = Caveat()


@dataclass(frozen=True)
class RemoteToolView:
    name: str
    function: str
    """The name by which a model calls it."""
    summary: str


@dataclass(frozen=True)
class McpServerView:
    name: str
    detail: str = ""
    tool_count: str = ""
    caveat: Caveat = Caveat()
    has_auth: bool = False
    editable: bool = False
    is_saved: bool = True
    """False for a name that the agent has, and the account does not."""


@dataclass(frozen=True)
class ContractView:
    name: str = ""
    parts: Sequence[Part] = ()
    is_open: bool = False


@dataclass(frozen=True)
class ToolForm:
    draft_key: str = ""
    """Tells apart the drafts that the browser keeps. Empty while the editor is closed."""
    name: str = ""
    summary: str = ""
    description: str = ""
    runtime: str = "python"
    source: str = ""
    input: str = ""
    output: str = ""


@dataclass(frozen=True)
class McpForm:
    saved_name: str = ""
    """Empty for a server that has not been saved yet."""
    url: str = ""
    header: str = ""
    has_auth: bool = False


@dataclass(frozen=True)
class AskOption:
    name: str
    label: str
    hint: str = ""


@dataclass(frozen=True)
class AskGroup:
    title: str
    options: Sequence[AskOption] = ()
