import pytest

from seed_agents.server.models import close_connections


@pytest.fixture(autouse=True)
async def _close_connections():
    yield
    await close_connections()
