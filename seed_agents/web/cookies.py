"""The cookies that this site sets."""

from datetime import timedelta

from starlette.requests import Request
from starlette.responses import Response

from seed_agents.accounts import SignIns
from seed_agents.accounts.sign_ins import LIFETIME


def set_cookie(response: Response, name: str, value: str, lifetime: timedelta, origin: str) -> None:
    """An empty `value` removes it."""
    max_age = int(lifetime.total_seconds()) if value else 0
    secure = origin.startswith("https") or name.startswith("__Host-")
    response.set_cookie(name, value, max_age=max_age, secure=secure, httponly=True, samesite="lax")


def set_frame_cookie(response: Response, name: str, value: str, lifetime: timedelta) -> None:
    """A browser keeps it apart for each host site, and so accepts it with third-party cookies blocked."""
    # Starlette writes `Partitioned` only from Python 3.14 on.
    attributes = (
        f"Max-Age={int(lifetime.total_seconds())}; Path=/; HttpOnly; Secure; SameSite=None; Partitioned"
    )
    response.headers.append("set-cookie", f"{name}={value}; {attributes}")


async def end_sign_ins(sign_ins: SignIns, request: Request, *, framed_only: bool = False) -> None:
    for sign_in in await sign_ins.find_all(request.headers):
        if sign_in.framed or not framed_only:
            await sign_ins.end(sign_in.id)


async def replace_sign_in(
    sign_ins: SignIns, request: Request, response: Response, cookie: str, origin: str = ""
) -> Response:
    """Ends the browser's sign-in, if it has one, and gives it `cookie` instead."""
    await end_sign_ins(sign_ins, request)
    if (frame_cookie := sign_ins.frame_cookie_name(request.headers)) in request.cookies:
        set_frame_cookie(response, frame_cookie, "", timedelta(0))
    # Behind a proxy that ends TLS, only the browser's Origin tells of it.
    origin = origin or request.headers.get("origin") or request.scope["scheme"]
    set_cookie(response, sign_ins.cookie_name(request.headers), cookie, LIFETIME, origin)
    return response
