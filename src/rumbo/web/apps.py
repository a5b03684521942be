"""The few routes that apps and web pages call with a public key, from any origin."""

from collections.abc import Iterable

from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

SUBSCRIBER_TOKEN = "X-Subscriber-Token"

FOR_APPS = {"x-public-key": True}
"""The `openapi_extra` of a route that takes a public key. It must check whom the key acts as."""


def is_for_apps(route: BaseRoute) -> bool:
    return isinstance(route, APIRoute) and "x-public-key" in (route.openapi_extra or {})


def open_to_other_origins(app: ASGIApp, routes: Iterable[BaseRoute]) -> ASGIApp:
    """Cookies are never allowed along, so a page gets no more than its key gives it."""
    opened = [route for route in routes if isinstance(route, APIRoute) and is_for_apps(route)]
    cors = CORSMiddleware(app, ["*"], allow_methods=["*"], allow_headers=["*"], max_age=7_200)

    def is_open(scope: Scope) -> bool:
        headers, method = Headers(scope=scope), scope["method"]
        if method == "OPTIONS":
            method = headers.get("access-control-request-method")
        return "origin" in headers and any(
            method in (route.methods or ()) and route.path_regex.match(scope["path"])
            for route in opened
        )

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await (cors if scope["type"] == "http" and is_open(scope) else app)(scope, receive, send)

    return serve
