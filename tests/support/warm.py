"""Importing this does once what each forked server would do on its way to a first reply."""

import gc
from importlib import import_module

_MODULES = (
    *("alembic.config", "alembic.runtime.environment", "alembic.script", "anyio._backends._asyncio"),
    *("dbos._sys_db_postgres", "genai_prices.data", "openai.resources.chat.chat", "psycopg", "uvloop"),
    *("uvicorn.protocols.websockets.auto", "seed_agents.cli.commands", "seed_agents.cli.http_server"),
    *("seed_agents.server.app", "seed_agents.server.models.vendors.compatible"),
    *("seed_agents.server.runs.history", "seed_agents.server.workers.postgres", "tests.support.forked"),
    # A fork runs its parent's main script again.
    "pytest",
)


def _build_validators(model):
    for each in model.__subclasses__():
        each.model_rebuild(raise_errors=False)
        _build_validators(each)


gc.disable()
for name in _MODULES:
    import_module(name)
_build_validators(import_module("seed_agents.protocol.model").WireModel)
import_module("pydantic_ai.messages").ModelMessagesTypeAdapter.dump_json([])
# A collection in a fork would otherwise touch all of this, and so copy it.
gc.freeze()
gc.enable()
