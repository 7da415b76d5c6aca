"""What the components of this package show."""

from dataclasses import dataclass, field


@dataclass
class ModelChip:
    """What a model setting resolves to."""

    label: str = ""
    """Empty if it resolves to nothing."""
    detail: str = ""
    why: str = ""


@dataclass
class DefinitionView:
    id: str
    name: str
    title: str
    description: str = ""
    color: str = "gray"
    href: str = ""
    """Empty for a built-in role, which has no page and cannot be deleted."""
    badge: str = ""
    reach: str = ""
    """Its `tools`, in a word or two."""
    tools: str = ""
    assignment: str = ""
    """Empty means inherit."""
    model: ModelChip = field(default_factory=ModelChip)
    spawning: bool = False
    spawned_href: str = ""
    """The chat of its latest spawn. A new one empties the task box."""
    spawned_state: str = ""
    problem: str = ""


@dataclass
class SubagentView:
    run_id: str
    name: str
    color: str
    task: str
    state: str
    """`queued`, `running`, `done` or `error`."""
    at: int
    href: str
    """Empty if it was refused, and so has no chat."""
    title: str = ""
    """Stands for the task in its row, if it has one."""
    line: str = ""
    """Its latest words, or the start of its result."""
    result: str = ""
    facts: str = ""


@dataclass
class MemberView:
    name: str
    stage: str = ""
    model: ModelChip = field(default_factory=ModelChip)
    is_missing: bool = False


@dataclass
class TeamView:
    name: str
    source: str
    members: list[MemberView]
    active: bool = False
    shadows: bool = False
    can_delete: bool = False


@dataclass
class ProfileView:
    name: str
    detail: str
    source: str
    can_delete: bool = False
