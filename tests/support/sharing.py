"""Gives an account a role on an agent, and shows all that its socket is sent.

Server tests: `async with server.client() as other: await share(client, agent_id, other, "writer")`.
Browser tests have the fixture `account_as`.
"""

import json
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from seed_agents.protocol import actions as a
from seed_agents.protocol.envelope import seal


async def invite(owner, agent_id, other, role="reader"):
    await owner.send(a.InviteAgentCollaborator(agent_id=agent_id, account_id=other.account_id, role=role))


async def share(owner, agent_id, other, role):
    """`role` is writer, reader, public reader or visitor (who may chat). The last two open it to everyone."""
    if role in ("writer", "reader"):
        await invite(owner, agent_id, other, role)
        await other.send(a.AcceptAgentInvite(agent_id=agent_id))
    else:
        chats = {"public reader": False, "visitor": True}[role]
        await owner.send(a.SetAgentPublicRead(agent_id=agent_id, public_read=True))
        await owner.send(a.SetAgentPublicChat(agent_id=agent_id, public_chat=chats))


class _Heard:
    def __init__(self, connection, signer):
        self._connection, self._signer = connection, signer

    async def subscribe(self, key):
        await self._connection.send(seal({"_": "Subscribe", "key": key}, self._signer))

    async def so_far(self):
        """The frames since the last call. A Subscribe waits in line with writes, so it marks the end."""
        await self.subscribe("marker")
        frames = []
        while "A key starts with" not in (frame := json.loads(await self._connection.recv())).get(
            "message", ""
        ):
            frames.append(frame)
        return frames


@asynccontextmanager
async def everything_heard(client, *keys):
    """A bare socket, since our client would drop a frame that the server should never have sent."""
    async with connect(client.address.socket_url, proxy=None, close_timeout=0) as connection:
        heard = _Heard(connection, client.signer)
        for key in keys:
            await heard.subscribe(key)
        assert [frame["key"] for frame in await heard.so_far() if frame["_"] == "subscribed"] == list(keys)
        yield heard
