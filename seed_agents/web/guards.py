"""Which requests may reach the site, and what its pages may do once loaded."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from starlette.datastructures import Headers

from seed_agents.settings import Settings

# Only run over our own build, whose scripts are written in this one form.
_INLINE_SCRIPT = re.compile(rb"<script\b[^>]*>(.*?)</script>", re.DOTALL)


def refusal(settings: Settings, method: str | None, headers: Headers) -> str | None:
    """Why a request is turned away, if it is. A websocket has no method."""
    host = headers.get("host", "")
    if not settings.answers_to(host):
        return "This site answers only at localhost. To serve other names, start it with --host."
    origin = headers.get("origin")
    if origin is None and method in ("GET", "HEAD"):
        return None
    if origin not in (f"http://{host}", f"https://{host}"):
        return "This request did not come from this site's own pages."
    return None


def security_headers(pages: Path, globs: Sequence[str] = ("**/*.html",)) -> dict[str, str]:
    """Headers for every response. Of inline scripts, only those in the built `pages` may run."""
    files = (file for glob in globs for file in pages.glob(glob))
    scripts = {script for file in files for script in _INLINE_SCRIPT.findall(file.read_bytes())}
    hashes = sorted(f"'sha256-{b64encode(sha256(script).digest()).decode()}'" for script in scripts if script)
    policy = [
        "default-src 'self'",
        " ".join(["script-src 'self'", *hashes]),
        # Reflex writes component styles into the page as it renders.
        "style-src 'self' 'unsafe-inline'",
        # A remote image is put in the page only when the reader asks for it.
        "img-src 'self' data: blob: https: http:",
        "font-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
    return {
        "content-security-policy": "; ".join(policy),
        "referrer-policy": "same-origin",
        "x-content-type-options": "nosniff",
    }
