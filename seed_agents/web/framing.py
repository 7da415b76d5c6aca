"""Which pages may be shown in a frame, and by whom."""

import re

from seed_agents.settings import WebSettings

# Whole routes only: any other path is answered with the site's own "not found" page, sidebar and all.
_PANEL_PAGE = re.compile(r"/hm/agents/panel(/session/[\w-]+)?/?", re.ASCII)


def with_ancestors(policy: str, settings: WebSettings, path: str) -> str:
    """The Content-Security-Policy of the page at `path`."""
    if not _PANEL_PAGE.fullmatch(path):
        return policy
    allowed = " ".join(["frame-ancestors 'self'", *settings.embed_origins])
    return policy.replace("frame-ancestors 'none'", allowed)
