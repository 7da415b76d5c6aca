"""The example app, built against the installed wheel. One worker runs this folder, so it is built once."""

import pytest

from tests.support.example_app import ExampleApp
from tests.support.example_pages import GALLERY

WITH_GALLERY = f"from gallery.pages import add_gallery\nadd_gallery(app, {GALLERY!r})\n"
WITH_LOW_LIMITS = """
from seed_agents.web import sockets, tabs
sockets.SIGNED_IN = sockets.Limits(tabs=6, message_size=50_000, burst=300, per_second=50)
tabs.MOST_KEPT = 1
"""


@pytest.fixture(scope="session")
def example(tmp_path_factory, product):
    """The host, with Reflex's default CORS and state manager, and the gallery among its pages."""
    folder = tmp_path_factory.mktemp("example")
    env = {"SEED_AGENT_SERVER_URL": product.server_url, "SEED_AGENTS_DATA_DIR": str(folder / "data")}
    with ExampleApp(folder, "host", env, WITH_GALLERY + WITH_LOW_LIMITS) as running:
        yield running
    assert "Traceback" not in running.stderr, running.stderr
    assert "Exception" not in running.stderr, running.stderr
