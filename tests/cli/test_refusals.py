"""Each mistake gets one sentence with the fix, and no traceback."""

import socket
import sqlite3
from contextlib import closing

import httpx2
import pytest

from tests.support.product import Command, free_ports, launch_options


def refusal(*arguments, **options):
    with Command(*arguments, **options) as command:
        return command.refusal()


@pytest.mark.parametrize(("busy", "option"), [(0, "--port"), (1, "--server-port")])
def test_busy_port(tmp_path, busy, option):
    ports = free_ports(2)
    # A server that set SO_REUSEPORT too would silently share this port.
    with socket.create_server(("127.0.0.1", ports[busy]), reuse_port=True):
        message = refusal(*launch_options(tmp_path, ports))
    assert message.startswith(f"Port {ports[busy]} is in use")
    assert message.endswith(f"with {option}.")


def test_one_port_for_both(tmp_path):
    assert "change --server-port" in refusal(*launch_options(tmp_path, free_ports(1) * 2))


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_data_folder_that_cannot_be_written(tmp_path, folder):
    (tmp_path / "file").touch()
    message = refusal(*launch_options(tmp_path / folder))
    assert message.startswith(f"Cannot write to the data folder {tmp_path / folder} (")
    assert "--data-dir" in message


def test_data_folder_in_use(tmp_path):
    first_port, second_port = free_ports(2)
    with Command("server", "--port", first_port, "--data-dir", tmp_path) as first:
        url = first.read_link()
        expected = f"Another Seed Agents is using the data folder {tmp_path}"
        assert refusal(*launch_options(tmp_path)).startswith(expected)
        assert refusal("server", "--port", second_port, "--data-dir", tmp_path).startswith(expected)
        assert httpx2.get(f"{url}/api/health").is_success


def test_host_that_is_not_an_address(tmp_path):
    assert "give --host an address" in refusal(*launch_options(tmp_path), "--host", "::not-an-address")


def test_data_from_a_newer_version(tmp_path):
    file = tmp_path / "server" / "agents.db"
    file.parent.mkdir()
    with closing(sqlite3.connect(file)) as database:
        database.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    options = ["--port", *free_ports(1), "--data-dir", tmp_path]
    assert "saved by a newer Seed Agents: upgrade" in refusal("server", *options)


def test_damaged_local_account(tmp_path):
    (tmp_path / "account.hmkey.json").write_text("{")
    assert refusal(*launch_options(tmp_path)).startswith("Cannot use the local account")


@pytest.mark.parametrize("variable", ["SEED_AGENTS_MAX_TOOL_ROUNDS", "SEED_AGENT_SERVER_URL"])
def test_bad_setting(tmp_path, variable):
    assert refusal(*launch_options(tmp_path), env={variable: "many"}).startswith(f"{variable} is not valid")


def test_embed_origin_with_a_path(tmp_path):
    message = refusal(*launch_options(tmp_path), "--embed-origins", "https://example.com/blog")
    assert message.startswith(
        "--embed-origins is not valid (an origin has no path, so write https://example.com)"
    )


@pytest.mark.parametrize("option", ["--host", "--data-dir"])
def test_empty_option(tmp_path, option):
    assert refusal(*launch_options(tmp_path), option, " ", cwd=tmp_path).startswith(f"{option} is empty")


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("mysql://me:hunter2@/db", "must start with postgresql://"),
        (" Postgres://me:hunter2@/db?host={folder} ", "check --database-url"),
    ],
)
def test_database_that_cannot_be_opened(tmp_path, url, advice):
    options = ["--port", *free_ports(1), "--data-dir", tmp_path]
    message = refusal("server", *options, "--database-url", url.format(folder=tmp_path))
    assert advice in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("arguments", "env", "named"),
    [
        (["--port", "70000"], {}, "--port"),
        ([], {"SEED_AGENTS_PORT": "soon"}, "SEED_AGENTS_PORT"),
        (["--port", "8000", "server"], {}, "Put options after the command"),
    ],
)
def test_bad_option(tmp_path, arguments, env, named):
    with Command(*arguments, env=env | {"SEED_AGENTS_DATA_DIR": tmp_path}) as command:
        assert command.wait() == 2
    assert named in command.stderr
    assert "Traceback" not in command.stderr


def test_missing_npm(tmp_path):
    env = {"PATH": tmp_path, "SEED_AGENTS_CACHE_DIR": tmp_path / "cache"}
    assert "install Node.js" in refusal(*launch_options(tmp_path / "data"), env=env)


def test_npm_that_cannot_install(tmp_path):
    env = {
        "SEED_AGENTS_CACHE_DIR": tmp_path / "cache",
        "npm_config_cache": tmp_path / "empty",
        "npm_config_offline": "true",
    }
    assert refusal(*launch_options(tmp_path / "data"), env=env).startswith("npm could not install bun")


def test_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    env = {"SEED_AGENTS_CACHE_DIR": tmp_path / "file" / "cache"}
    assert "set SEED_AGENTS_CACHE_DIR" in refusal(*launch_options(tmp_path / "data"), env=env)
