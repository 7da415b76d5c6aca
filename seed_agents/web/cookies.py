"""The cookies that this site sets."""

from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from seed_agents.accounts import SignIns
from seed_agents.accounts.sign_ins import LIFETIME


def set_cookie(response: Response, name: str, value: str, lifetime: timedelta, origin: str) -> None:
    """An empty `value` removes it."""
    max_age = int(lifetime.total_seconds()) if value else 0
    secure = origin.startswith("https")
    response.set_cookie(name, value, max_age=max_age, secure=secure, httponly=True, samesite="lax")


async def replace_sign_in(
    sign_ins: SignIns, request: Request, response: Response, cookie: str, origin: str = ""
) -> Response:
    """Ends the browser's sign-in, if it has one, and gives it `cookie` instead."""
    if previous := await sign_ins.find(request.headers):
        await sign_ins.end(previous.id)
    # Behind a proxy that ends TLS, only the browser's Origin tells of it.
    origin = origin or request.headers.get("origin") or request.scope["scheme"]
    set_cookie(response, sign_ins.cookie_name(request.headers), cookie, LIFETIME, origin)
    return response
