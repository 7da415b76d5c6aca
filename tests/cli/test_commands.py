import os
import shlex
import signal
import socket
import stat
import sys
import time
from contextlib import suppress
from importlib.metadata import version

import httpx2
import psutil
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from seed_agents.cli.services import Site
from seed_agents.settings import Settings
from tests.support.product import Command, Product, free_ports


def assert_all_end(processes):
    def has_ended(process):
        try:
            # An orphan stays a zombie where nothing adopts it, as in a container.
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    for _ in range(300):
        if all(map(has_ended, processes)):
            return
        psutil.wait_procs(processes, timeout=0.1)
    pytest.fail(f"Still running: {processes}")


def test_version():
    with Command("--version") as command:
        assert command.process.stdout.read() == f"seed-agents {version('seed-agents')}\n"


@pytest.mark.parametrize("name", [[], ["server"], ["web"], ["link"]])
def test_help_has_an_example_and_a_variable_for_each_option(name):
    with Command(*name, "--help") as command:
        usage, options = command.process.stdout.read().partition("Commands:")[0].split("Options:")
    assert "Example" in usage
    for option in options.split("\n  -")[1:]:
        assert "SEED_AGENTS_" in option or option.startswith(("h, --help", "-version"))


def test_runs_from_variables_opens_the_link_and_leaves_the_working_folder_alone(tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    (work / "rxconfig.py").write_text("raise SystemExit('This belongs to another Reflex app.')")
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    record = f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])"
    port, server_port = free_ports(2)
    env = {
        "SEED_AGENTS_PORT": port,
        "SEED_AGENTS_HTTP_PORT": server_port,
        "SEED_AGENTS_DATA_DIR": "../new folder",
        "BROWSER": shlex.join([sys.executable, "-c", record]) + " %s",
        "REFLEX_FRONTEND_PATH": "/another-app",
    }
    with Command(env=env, cwd=work) as command, httpx2.Client(base_url=f"http://127.0.0.1:{port}") as site:
        link = command.read_link()
        assert opened.read_text() == link
        assert httpx2.get(f"http://127.0.0.1:{server_port}/api/health").is_success
        assert site.get(link, follow_redirects=True).status_code == 200
        assert site.get("/auth/status").json() == {"signedIn": True}
        site.post("/auth/sign-out", headers={"Origin": f"http://127.0.0.1:{port}"})
        assert site.get(link).status_code == 410
        with Command("link", "--data-dir", "../new folder", cwd=work) as another:
            site.get(another.read_link())
        assert site.get("/auth/status").json() == {"signedIn": True}
        assert set(command.listeners()) == {("127.0.0.1", port), ("127.0.0.1", server_port)}
    assert [path.name for path in work.iterdir()] == ["rxconfig.py"]
    assert stat.S_IMODE((tmp_path / "new folder").stat().st_mode) == 0o700
    assert (tmp_path / "new folder" / "account.hmkey.json").exists()


def test_a_link_for_the_wrong_folder_is_refused_and_makes_no_account(tmp_path):
    with Command("link", "--data-dir", tmp_path) as command:
        assert "give the --data-dir that you started it with" in command.refusal()
    assert not list(tmp_path.iterdir())


def test_a_site_open_to_others_prints_no_sign_in_link(tmp_path):
    assert Site(Settings(host="0.0.0.0", data_dir=tmp_path), 8000).link() == "http://127.0.0.1:8000"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM", "SIGTERM to the group"])
def test_stops_quietly_with_sockets_open(tmp_path, how):
    with Product(tmp_path) as product:
        processes = product.children()
        site, server = (url.replace("http", "ws") for url in (product.url, product.server_url))
        with (
            connect(f"{site}/_event/?EIO=4&transport=websocket&token=a", origin=product.url) as tab,
            connect(f"{server}/agents/ws") as subscriber,
            socket.create_connection(("127.0.0.1", product.ports[0])),
        ):
            send = os.kill if how == "SIGTERM" else os.killpg
            send(product.process.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGTERM)
            assert product.wait() == 0
            for websocket in (tab, subscriber):
                with pytest.raises(ConnectionClosed) as closed:
                    list(websocket)
                assert closed.value.rcvd, "It was cut, not closed."
        assert_all_end(processes)
        assert product.process.stdout.read() == ""
        assert product.stderr.splitlines()[-1].startswith("Seed Agents is running"), product.stderr


def test_a_ctrl_c_that_reaches_a_service_after_its_sigterm_does_not_cut_its_stop_short(tmp_path):
    with Product(tmp_path) as product:
        processes = product.children()
        product.process.send_signal(signal.SIGINT)
        while product.process.poll() is None:
            for each in processes:
                with suppress(psutil.NoSuchProcess):
                    each.send_signal(signal.SIGINT)
            time.sleep(0.005)
        assert product.wait() == 0
        assert product.stderr.splitlines()[-1].startswith("Seed Agents is running"), product.stderr


def test_kill_9_leaves_no_orphan_and_nothing_that_blocks_a_restart(tmp_path):
    with Product(tmp_path) as killed:
        processes = killed.children()
        killed.process.kill()
        assert_all_end(processes)
    with Product(tmp_path, ports=killed.ports) as again:
        assert httpx2.get(again.link).status_code == 303


@pytest.mark.parametrize(("which", "title"), [(0, "site"), (1, "agents server")])
def test_when_one_service_dies_the_other_stops(tmp_path, which, title):
    with Product(tmp_path) as product:
        processes = product.children()
        product.listeners()["127.0.0.1", product.ports[which]].kill()
        assert product.wait() == 1
        assert product.stderr.splitlines()[-1].startswith(f"The {title} was killed by signal 9")
        assert_all_end(processes)


def test_server_and_web_run_apart_on_one_data_folder(tmp_path):
    port, server_port = free_ports(2)
    env = {"SEED_AGENTS_DATA_DIR": tmp_path, "SEED_AGENT_SERVER_URL": f"http://127.0.0.1:{server_port}"}
    with (
        Command("server", "--port", server_port, env=env) as server,
        Command("web", "--port", port, "--no-browser", env=env) as web,
    ):
        assert httpx2.get(server.read_link() + "/api/health").is_success
        assert httpx2.get(web.read_link()).cookies
    assert (server.wait(), web.wait()) == (0, 0)
