"""The script that other sites load to show the panel."""

import json
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seed_agents.settings import WebSettings

NAME = "embed.js"
_HEADERS = {
    # Short, because the address never changes and the list of origins is in it.
    "cache-control": "public, max-age=300",
    "cross-origin-resource-policy": "cross-origin",
}


def embed_route(settings: WebSettings, pages: Path) -> Route:
    """The script is told who may frame the panel, as a browser will not tell it that a frame was refused."""

    def answer(_request: Request) -> Response:
        try:
            built = (pages / NAME).read_text(encoding="utf-8")
        except FileNotFoundError:
            return Response("The embed is part of the built site: start it with seed-agents.", 404)
        script = f"(LISTED_ORIGINS=>{{{built}}})({json.dumps(settings.embed_origins)});"
        return Response(script, media_type="text/javascript", headers=_HEADERS)

    return Route(f"/{NAME}", answer)
