"""Which requests may reach the site, and what its pages may do once loaded."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from starlette.datastructures import Headers

from seed_agents.settings import WebSettings, is_loopback

# Only run over our own build, whose scripts are written in this one form.
_INLINE_SCRIPT = re.compile(rb"<script\b[^>]*>(.*?)</script>", re.DOTALL)


def refusal(settings: WebSettings, method: str | None, headers: Headers) -> str | None:
    """Why a request is turned away, if it is. A websocket has no method."""
    host = headers.get("host", "")
    if not settings.answers_to(host):
        return "This site answers only at localhost. To serve other names, start it with --host."
    if settings.on_loopback and names_a_stranger(headers):
        return "This site trusts its visitors as local. To serve it through a proxy, give it --public-url."
    origin = headers.get("origin")
    if origin is None and method in ("GET", "HEAD"):
        return None
    if origin not in (f"https://{host}", *([] if settings.is_https else [f"http://{host}"])):
        return "This request did not come from this site's own pages."
    return None


def names_a_stranger(headers: Headers, *more_addresses: str) -> bool:
    """Whether a proxy says that the request is from another machine."""
    forwarded = ",".join(headers.getlist("x-forwarded-for")).replace(",", " ").split()
    return not all(is_loopback(address.removeprefix("::ffff:")) for address in [*forwarded, *more_addresses])


def transport_headers(settings: WebSettings, scheme: str) -> dict[str, str]:
    """Never on loopback, where it would hold for every other program at `localhost` too."""
    over_tls = settings.is_https or (scheme == "https" and not settings.on_loopback)
    return {"strict-transport-security": "max-age=31536000"} if over_tls else {}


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
        "permissions-policy": "camera=(), microphone=(), geolocation=(), payment=(), usb=()",
        "referrer-policy": "same-origin",
        "x-content-type-options": "nosniff",
    }
