"""Record the npm packages that the frontend is built with, without the registry they came from."""

import json
import re

from seed_agents.web.frontend.build import export, workspace
from seed_agents.web.frontend.sources import LOCK_FILES

with workspace() as project:
    export(project)
    for file in (project / LOCK_FILES.name).iterdir():
        text = file.read_text()
        if file.suffix == ".json":
            # Reflex and bun lay it out differently, depending on which wrote it last.
            text = json.dumps(json.loads(text), indent=2) + "\n"
        # bun reads an empty address as "the configured registry".
        (LOCK_FILES / file.name).write_text(re.sub(r'"https?://[^"]*"', '""', text))
