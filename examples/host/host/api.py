"""The shop's own API, which other sites may call."""

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from host.basket import SEEDS

api = Starlette(routes=[Route("/api/seeds", lambda _: JSONResponse([seed.name for seed in SEEDS]))])
