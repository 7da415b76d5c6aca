import asyncio
import os
import socket

import pytest

from tests.support.own_network import Names, fence_in


@pytest.fixture(autouse=True)
def names(monkeypatch):
    table = Names(**{"site.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]})
    monkeypatch.setattr(socket, "getaddrinfo", table.getaddrinfo)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "nothing.test")
    return table


@pytest.fixture(autouse=True)
async def dialled(monkeypatch):
    # Another loop, such as uvloop, would resolve and dial out of the fakes' reach.
    assert isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop)
    return fence_in(monkeypatch)
