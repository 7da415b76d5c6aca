import asyncio
import socket
from select import select

from seed_agents.cli.joined_writes import MOST_HELD_BYTES, JoinedWrites


async def test_writes_go_out_together_in_order_and_before_a_close():
    ours, theirs = socket.socketpair()
    transport, _ = await asyncio.get_running_loop().create_connection(asyncio.Protocol, sock=ours)
    with theirs:
        theirs.setblocking(False)
        joined = JoinedWrites(transport)
        joined.write(b"head ")
        joined.write(b"body")
        assert not select([theirs], [], [], 0)[0]
        await asyncio.sleep(0)
        assert theirs.recv(100) == b"head body"

        joined.write(large := b"x" * (MOST_HELD_BYTES + 1))
        assert theirs.recv(2 * MOST_HELD_BYTES) == large

        joined.write(b"last")
        joined.close()
        await asyncio.sleep(0)
        assert [theirs.recv(100), theirs.recv(100)] == [b"last", b""]
