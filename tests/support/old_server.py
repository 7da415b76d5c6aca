"""A stand-in for someone else's protocol 1 server, whose faults a test chooses.

Like Seed's own of that version, it ignores capabilities in envelopes, `limit` and `beforeSeq`, and
cannot verify a string that starts with a byte order mark.
"""

import asyncio
import json
import socket
from contextlib import asynccontextmanager, suppress

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from seed_agents.protocol import cbor
from seed_agents.protocol.capability import read_capability
from seed_agents.protocol.envelope import open_envelope
from seed_agents.protocol.errors import Refusal

KEY = "sessions/s"
SESSION = {"id": "s", "account": "a", "agentId": "g", "status": "idle", "createdAt": 1, "updatedAt": 1}
NOT_AUTHORIZED = "Signer is not authorized for account"


class OldServer:
    def __init__(self):
        self.events, self.actions, self.sockets = [], [], []
        self.connections = 0
        self.url = ""
        self.health = {"status": "ok"}
        self._signers = set()

    def store(self):
        seq = len(self.events) + 1
        payload = {"type": "message", "role": "user", "content": f"message {seq}"}
        self.events.append(
            {"id": f"e{seq}", "sessionId": "s", "seq": seq, "createdAt": seq, "event": payload}
        )
        return {"_": "append", "key": KEY, "event": self.events[-1]}

    async def push(self, frame):
        for each in self.sockets:
            with suppress(WebSocketDisconnect, RuntimeError):
                await each.send_text(json.dumps(frame))

    async def hang_up(self):
        sockets, self.sockets = self.sockets, []
        for each in sockets:
            await each.close()

    def _open(self, data):
        envelope = open_envelope(data)
        self.actions.append(envelope.action)
        known = envelope.signer_id == envelope.account_id or envelope.signer_id in self._signers
        return envelope.action, known

    def _after(self, action):
        return [event for event in self.events if event["seq"] > action.get("afterSeq", 0)]

    async def message(self, request):
        action, known = self._open(await request.body())
        if "'\\ufeff" in repr(action):
            return Response(cbor.encode({"_": "Error", "message": "Invalid signature"}), 401)
        if not known:
            return Response(cbor.encode({"_": "Error", "message": NOT_AUTHORIZED}), 401)
        if action["_"] == "RegisterSigner":
            granted = read_capability(action["capability"])
            self._signers.add(granted.delegate_id)
            reply = {"accountId": granted.account_id, "signerId": granted.delegate_id}
        else:
            try:
                reply = self.answer(action)
            except Refusal as refusal:
                return Response(cbor.encode({"_": "Error", "message": refusal.message}), refusal.status)
        return Response(cbor.encode({"_": f"{action['_']}Response", **reply}))

    def answer(self, action):
        return {"session": SESSION, "events": self._after(action), "triggerContext": None}

    async def serve_socket(self, websocket):
        await websocket.accept()
        self.connections += 1
        with suppress(WebSocketDisconnect, RuntimeError):
            await websocket.send_json({"_": "connected", "connectedAt": 1})
            async for data in websocket.iter_bytes():
                action, known = self._open(data)
                if not known or action["key"].endswith("/missing"):
                    await websocket.send_json(
                        {"_": "error", "message": "Not found" if known else NOT_AUTHORIZED}
                    )
                    continue
                await websocket.send_json({"_": "subscribed", "key": action["key"], "accountId": "a"})
                for event in self._after(action) if action["key"] == KEY else []:
                    await websocket.send_json({"_": "append", "key": KEY, "event": event})
                if websocket not in self.sockets:
                    self.sockets.append(websocket)


@asynccontextmanager
async def old_server(peer=None):
    peer = peer or OldServer()
    routes = [
        Route("/agents/api/health", lambda _: JSONResponse(peer.health)),
        Route("/api/message", peer.message, methods=["POST"]),
        WebSocketRoute("/agents/ws", peer.serve_socket),
    ]
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="error", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        peer.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield peer
        finally:
            server.should_exit = True
            await serving
