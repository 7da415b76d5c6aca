"""A Seed vault on loopback, which checks requests and makes answers with Seed's own package."""

import subprocess
from pathlib import Path

import httpx2

from tests.support.sdk import require_sdk


class Vault:
    def __init__(self):
        require_sdk()
        script = Path(__file__).with_suffix(".mjs")
        self._node = subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # To a browser this is another site than 127.0.0.1, as a real vault is.
        self.url = f"http://localhost:{int(self._node.stdout.readline())}"

    def answer(self, url, key=None, name="Ada"):
        """The callback address once the owner of `key` has allowed the request. With no key it is denied."""
        assert url.startswith(self.url + "/")
        reply = httpx2.post(url, json={"seed": key and key.seed.hex(), "name": name}, trust_env=False)
        assert reply.is_success, reply.text
        return reply.text

    def close(self):
        self._node.communicate()
