"""What an owner lets the public do with an agent."""

from typing import Annotated

from pydantic import ConfigDict, Field

from seed_agents.protocol.model import WireModel

Amount = Annotated[int, Field(ge=0, le=10**12)]


class VisitorPolicy(WireModel):
    model_config = ConfigDict(strict=True)

    write_memory: bool = False
    run_code: bool = False
    publish: bool = False
    write_triggers: bool = False
    read_threads: bool = False
    messages_per_hour: Amount = 60
    tokens_per_day: Amount = 500_000
    all_messages_per_hour: Amount = 600
    """Accounts cost nothing to make, so it is this and the next that bound what the owner pays."""
    all_tokens_per_day: Amount = 5_000_000
