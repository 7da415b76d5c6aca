import pytest


@pytest.fixture
async def other(server):
    """A second account."""
    async with server.client() as signed_in:
        yield signed_in


@pytest.fixture
async def third(server):
    async with server.client() as signed_in:
        yield signed_in
