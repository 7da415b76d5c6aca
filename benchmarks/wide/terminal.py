"""`seed-agents chat`, from its start to its end."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.wide.wire import new_chat
from benchmarks.wide.world import Cost, Row, World
from seed_agents.protocol.keyfile import write_key_file
from tests.support.model_server import Reply
from tests.support.product import closed_url
from tests.support.terminal import Terminal, piped

_PASTE = "\x1b[200~{}\x1b[201~"


@contextmanager
def _command(world: World, server: str = "") -> Iterator[tuple[Cost, list[object]]]:
    """With the options that sign it in. The command must have ended when the block does."""
    key_file = world.folder / "key.json"
    key_file.write_text(write_key_file(world.account.key))
    before = sum(os.times()[2:4])
    with world.measuring("server") as cost:
        yield cost, ["--server", server or world.product.server_url, "--key", key_file]
    cost.cpu_ms["terminal"] = 1000 * (sum(os.times()[2:4]) - before)


def _running(world: World, *arguments: str, command: str = "chat") -> Cost:
    with _command(world) as (cost, options):
        status, out, err = piped(*options, *arguments, command=command)
    assert status == 0 and out, err
    cost.sent_kb = len(out.encode()) / 1000
    return cost


def _dead_server(world: World) -> Cost:
    with _command(world, closed_url()) as (cost, options):
        status, _, err = piped(*options, "Hello.")
    assert status == 1, err
    return cost


def _choosing(world: World) -> Cost:
    with _command(world) as (cost, options), Terminal(*options, "--resume") as screen:
        screen.expect("which chat?")
        screen.type("\r")
        screen.send("/exit")
        screen.expect("To go on")
    cost.sent_kb = len(screen.raw) / 1000
    return cost


def _resuming(world: World) -> Cost:
    with _command(world) as (cost, options), Terminal(*options, "--session", world.ids.session_id) as screen:
        screen.expect("Noted.")
        screen.send("/exit")
        screen.expect("To go on")
    cost.sent_kb = len(screen.raw) / 1000
    return cost


def _long_reply(world: World) -> Cost:
    reply = world.prose.lines(world.size.reply_bytes)
    world.model.script(Reply(reply, chunk=40))
    with _command(world) as (cost, options):
        _, out, err = piped(*options, "--session", new_chat(world), "Go on.")
    assert out.strip() == reply, err
    cost.sent_kb = len(out.encode()) / 1000
    return cost


def _pasting(world: World) -> Cost:
    text = world.prose.lines(world.size.paste_bytes)
    with _command(world) as (cost, options), Terminal(*options, "--session", new_chat(world)) as screen:
        screen.expect("›")
        screen.type(_PASTE.format(text))
        screen.expect(text.splitlines()[-1][-12:].split()[-1])
        screen.type("\r")
        screen.expect("Noted.")
    cost.sent_kb = len(screen.raw) / 1000
    return cost


ROWS = [
    Row("sessions", "Choose one with `--resume`", "terminal", _choosing),
    Row("sessions", "`/search`", "terminal", lambda world: _running(world, "/search garden")),
    Row(
        "sessions",
        "Export a long chat",
        "terminal",
        lambda w: _running(w, w.ids.session_id, command="export"),
    ),
    Row("agents", "`/agent list`", "terminal", lambda world: _running(world, "/agent list")),
    Row("servers", "A message to the dead one", "terminal", _dead_server),
    Row("text", "Resume a long chat", "terminal", _resuming),
    Row("text", "A long reply", "terminal", _long_reply),
    Row("text", "A long paste", "terminal", _pasting),
]
