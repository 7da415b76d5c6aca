"""Build a wheel that carries the frontend. Arguments are passed on to `uv build`."""

import os
import subprocess
import sys

from seed_agents.web.frontend.build import compiled_frontend

with compiled_frontend() as frontend:
    command = [sys.executable, "-m", "uv", "build", "--wheel", *sys.argv[1:]]
    sys.exit(subprocess.call(command, env=os.environ | {"SEED_AGENTS_WHEEL_FRONTEND": str(frontend)}))
