"""Talks to model providers. Importing this is cheap: pydantic-ai and a vendor's SDK load on first use."""

from seed_agents.server.models.bills import Bill, usage_of
from seed_agents.server.models.catalog import list_models
from seed_agents.server.models.connections import close_connections
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.failure import ModelFailure
from seed_agents.server.models.reply import cut_short, stream_reply, warm_up

__all__ = [
    "Bill",
    "Endpoint",
    "ModelFailure",
    "close_connections",
    "cut_short",
    "list_models",
    "stream_reply",
    "usage_of",
    "warm_up",
]
