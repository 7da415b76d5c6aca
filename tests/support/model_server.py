"""Scripted models on loopback, served from a thread so that sync and async tests can both use them.

    gate = Gate(after="Hello")
    model = scripted_model(Reply(calls=[ToolCall("read", {"address": "a"})]), Reply("Hello there", gate=gate))
    ...  # add a `custom` provider at model.base_url, and chat with model.name
    gate.wait(); gate.release()
    assert model.turns[-1].messages[-1]["role"] == "tool"

Each model has a path prefix of its own, so tests that share the server never see each other's requests.
To try the app by hand: `python -m tests.support.model_server [PORT]`.
"""

import asyncio
import itertools
import json
import re
import sys
import threading
from collections import deque
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.model_script import Gate, HttpError, RawResponse, Reply, Request, Step, ToolCall
from tests.support.model_wires import chat_completions

__all__ = ["Gate", "HttpError", "ModelServer", "RawResponse", "Reply", "ToolCall", "scripted_model"]


class ScriptedModel:
    """Answers turns from its script, then with `default`. A step may be text, or a function of the request.

    A request that offers no tools is asking for a title, and gets `title` without using up the script. With
    `title=None` it counts as a turn like any other. `listing` replaces the answer to `/models`.
    """

    def __init__(
        self,
        url,
        *steps: Step,
        wire=chat_completions,
        api_key=None,
        names=("scripted",),
        default: Step = "OK.",
        title: Step | None = "Scripted title",
        listing: Step | None = None,
    ):
        self.base_url, self.name = url + wire.ROOT, names[0]
        self.wire, self.api_key, self.names = wire, api_key, names
        self.default, self.title, self.listing = default, title, listing
        self.steps = deque(steps)
        self.requests: list[Request] = []
        self.turns: list[Request] = []
        self.titles: list[Request] = []
        self.objections: list[str] = []

    def script(self, *steps: Step):
        self.steps.extend(steps)

    def answer(self, request):
        self.requests.append(request)
        step = self._step_for(request)
        while callable(step):
            step = step(request)
        if isinstance(step, HttpError):
            return RawResponse(self.wire.error_body(step), step.status, headers=step.headers)
        return Reply(step) if isinstance(step, str) else step

    def _step_for(self, request):
        wire = self.wire
        if self.api_key and wire.key_of(request) != self.api_key:
            return wire.wrong_key(wire.key_of(request))
        if (request.method, request.path) == ("GET", wire.MODELS):
            return self.listing or RawResponse(wire.model_page(self.names, request))
        if (request.method, request.path) == ("GET", "/v1/key"):
            return RawResponse({"data": {"label": "OpenRouter's description of the key", "limit": None}})
        if request.method != "POST" or not re.fullmatch(wire.CHAT, request.path):
            return RawResponse("404 page not found", 404, "text/plain")
        if (name := wire.model_of(request)) not in self.names:
            return HttpError(404, f"The model `{name}` does not exist.", code="model_not_found")
        if objection := wire.objection(request.body):
            self.objections.append(objection)
            return HttpError(400, objection)
        if self.title is not None and not request.body.get("tools"):
            self.titles.append(request)
            return self.title
        self.turns.append(request)
        return self.steps.popleft() if self.steps else self.default


class ModelServer:
    """Just enough HTTP/1.1 to be cheap per token and to break a connection at an exact point."""

    def __init__(self, port=0):
        self._models = {}
        self._numbers = itertools.count(1)
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True, name="model-server").start()
        starting = asyncio.start_server(self._serve, "127.0.0.1", port, backlog=1024)
        self._server = asyncio.run_coroutine_threadsafe(starting, loop).result()
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def model(self, *steps: Step, prefix=None, **options) -> ScriptedModel:
        prefix = f"/m{next(self._numbers)}" if prefix is None else prefix
        self._models[prefix] = ScriptedModel(self.url + prefix, *steps, **options)
        return self._models[prefix]

    async def _serve(self, reader, writer):
        connection = next(self._numbers)
        next_head = asyncio.ensure_future(_read_head(reader))
        try:
            while head := await next_head:
                prefix, request = await _read_request(head, reader, connection)
                # Reading ahead is how a caller that hangs up mid-reply is noticed.
                next_head = asyncio.ensure_future(_read_head(reader))
                model = self._models.get(prefix)
                answer = model.answer(request) if model else RawResponse("Not found", 404, "text/plain")
                if isinstance(answer, RawResponse):
                    _send_whole(writer, answer)
                    continue
                sending = asyncio.ensure_future(_stream(writer, answer, model.wire.events(answer, request)))
                await asyncio.wait([sending, next_head], return_when=asyncio.FIRST_COMPLETED)
                if sending.cancel():
                    request.abandoned.set()
                else:
                    sending.result()
        except (ConnectionError, asyncio.IncompleteReadError):
            pass
        finally:
            writer.close()


@cache
def shared_server():
    return ModelServer()


def scripted_model(*steps: Step, **options) -> ScriptedModel:
    """A new model on the server that the whole test run shares. See `ScriptedModel` for the options."""
    return shared_server().model(*steps, **options)


async def _read_head(reader):
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        return (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip()


async def _read_request(head, reader, connection):
    first, *lines = head.split("\r\n")
    method, target, _ = first.split(" ")
    headers = {name.lower(): value.strip() for name, value in (line.split(":", 1) for line in lines)}
    body = json.loads(await reader.readexactly(int(headers.get("content-length", 0))) or "{}")
    url = urlsplit(target)
    prefix, path = re.fullmatch(r"(/m\d+|)(.*)", unquote(url.path)).groups()
    return prefix, Request(method, path, dict(parse_qsl(url.query)), headers, body, connection)


def _send_head(writer, status, headers):
    phrase = {each.value: each.phrase for each in HTTPStatus}.get(status, "Error")
    lines = [f"HTTP/1.1 {status} {phrase}", *(f"{name}: {value}" for name, value in headers.items())]
    writer.write("\r\n".join([*lines, "", ""]).encode())


def _send_whole(writer, response):
    body = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
    headers = {"Content-Type": response.content_type, "Content-Length": len(body)} | response.headers
    _send_head(writer, response.status, headers)
    writer.write(body)


async def _stream(writer, reply, events):
    _send_head(writer, 200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
    clock = asyncio.get_running_loop().time
    due = clock()
    for event in events:
        if isinstance(event, Gate):
            event.reached.set()
            await asyncio.shield(asyncio.wrap_future(event.released))
            due = clock()
            continue
        await writer.drain()
        if reply.rate:
            await asyncio.sleep(due - clock())
            due += 1 / reply.rate
        data = event.encode(errors="backslashreplace")  # A surrogate becomes its JSON escape.
        writer.write(b"%x\r\n%s\r\n" % (len(data), data))
    if reply.ending == "cut":
        writer.close()
    else:
        writer.write(b"0\r\n\r\n")


if __name__ == "__main__":
    sample = Path(__file__).with_name("sample_reply.md").read_text(encoding="utf-8")
    thought = "They would like to see a bit of everything, so I will show a table, code and maths."
    served = ModelServer(int(sys.argv[1]) if sys.argv[1:] else 0).model(
        prefix="", default=Reply(sample, reasoning=thought, chunk=4, rate=80), title="A tour of markdown"
    )
    print(f"Add a custom provider with the base URL {served.base_url}", flush=True)
    with suppress(KeyboardInterrupt):
        threading.Event().wait()
