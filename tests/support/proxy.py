"""HAProxy with the configuration that compose.yaml uses, on loopback, with a certificate of its own."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.product import closed_url, free_ports

CONFIGURATION = Path(__file__).parents[2] / "deploy" / "haproxy.cfg"


@contextmanager
def tls_proxy(folder, port, site_ports):
    program = shutil.which("haproxy", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert program, "haproxy was not found: install it."
    certificate = folder / "site.pem"
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -"
    certificate.write_bytes(subprocess.run(new.split(), capture_output=True, check=True).stdout)
    binds = dict(zip(("SITE_BIND", "PLAIN_BIND", "SERVER_BIND"), (port, *free_ports(2)), strict=True))
    ports = binds | dict(zip(("SITE_1", "SITE_2"), site_ports, strict=True))
    env = {name: f"127.0.0.1:{each}" for name, each in ports.items()} | {"CERTIFICATE": str(certificate)}
    env |= dict.fromkeys(("SERVER_1", "SERVER_2"), closed_url().removeprefix("http://"))
    with subprocess.Popen([program, "-db", "-f", CONFIGURATION], env=env) as proxy:
        try:
            yield
        finally:
            proxy.terminate()
