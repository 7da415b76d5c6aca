"""Which member of a team runs each stage of its pipeline. It goes by name, never by a model's choice."""

from collections.abc import Collection

STAGES = {
    "explore": ("explore", "explorer"),
    "plan": ("architect", "planner"),
    "implement": ("executor",),
    "test": ("test-engineer",),
    "verify": ("verifier",),
    "review": ("critic", "reviewer"),
}
"""In the order they run, each with its possible owners, best first."""


def stages_of(members: Collection[str]) -> dict[str, str]:
    """By member. A team with nobody to implement has no pipeline, and so no stages."""
    owners = {stage: [name for name in names if name in members] for stage, names in STAGES.items()}
    return {names[0]: stage for stage, names in owners.items() if names} if owners["implement"] else {}
