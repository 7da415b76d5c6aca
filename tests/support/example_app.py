"""An app of `examples/`, built and served as its author would: against the wheel, outside the checkout.

Also works outside pytest:

with ExampleApp(folder, "gallery") as app:
    page.goto(app.url)
"""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx2

from seed_agents.web.frontend.build import export, publish
from seed_agents.web.frontend.toolchain import BuildError
from tests.support.product import Command

ROOT = Path(__file__).parents[2]
_SERVE = """
import pathlib, socket, sys, uvicorn
from seed_agents.web.frontend.serve import site_app

frontend, module, listener = sys.argv[1:]
config = uvicorn.Config(site_app(pathlib.Path(frontend), module), log_level="warning")
uvicorn.Server(config).run([socket.socket(fileno=int(listener))])
"""


def install_wheel(folder):
    """Our packages alone, without the compiled site. Their dependencies are those of this environment."""
    uv, packages = [sys.executable, "-m", "uv", "--quiet", "--offline"], folder / "site-packages"
    subprocess.run([*uv, "build", "--wheel", "--no-build-isolation", "-o", folder], cwd=ROOT, check=True)
    [wheel] = folder.glob("*.whl")
    install = ["pip", "install", "--python", sys.executable, "--no-deps", "--no-cache", "--target", packages]
    subprocess.run([*uv, *install, wheel], check=True)
    return packages


class ExampleApp(Command):
    """Answers at `url`. It can import the other examples, and `env` reaches its build and its server.

    `more_code` is added to its main module.
    """

    def __init__(self, folder, name, env=None, more_code=""):
        self.packages = install_wheel(folder)
        examples = shutil.copytree(
            ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns(".*")
        )
        self.project = project = examples / name
        with (project / name / f"{name}.py").open("a") as module:
            module.write(more_code)
        self.frontend = frontend = folder / "frontend"
        python_path = os.pathsep.join(map(str, [self.packages, *sorted(examples.iterdir())]))
        env = {"PYTHONPATH": python_path, **(env or {})}
        # The address is compiled in, so the port is held from before the build.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            # Our own site is not prerendered, but by default an app is.
            building = env | {"REFLEX_API_URL": self.url, "REFLEX_SSR": "true"}
            try:
                export(project, (project / "rxconfig.py").read_text(), building)
            except BuildError:
                raise AssertionError((project / "build.log").read_text()[-6000:]) from None
            publish(project, frontend)
            arguments = frontend, f"{name}.{name}", listener.fileno()
            program = sys.executable, "-c", _SERVE
            super().__init__(*arguments, program=program, env=env, cwd=folder, pass_fds=[listener.fileno()])
        try:
            httpx2.get(f"{self.url}/ping", timeout=120, trust_env=False).raise_for_status()
        except httpx2.HTTPError as error:
            self.stop()
            raise AssertionError(self.stderr) from error
