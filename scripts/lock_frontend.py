"""Record the npm packages that the frontend is built with, without the registry they came from."""

import re

from seed_agents.web.frontend.build import export, workspace
from seed_agents.web.frontend.sources import LOCK_FILES

with workspace() as project:
    export(project)
    for file in (project / LOCK_FILES.name).iterdir():
        # bun reads an empty address as "the configured registry".
        (LOCK_FILES / file.name).write_text(re.sub(r'"https?://[^"]*"', '""', file.read_text()))
