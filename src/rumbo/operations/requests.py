"""Timing and logging requests, by their route's pattern: a path may hold a token or an address."""

import logging
import time

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rumbo.logs import log

_RUMBO = logging.getLogger("rumbo")
REQUEST_SECONDS = Histogram(
    "rumbo_request_seconds",
    "Requests that this server has answered.",
    ["method", "route", "status"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 5),
    registry=None,
)


def observing_requests(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        began, status = time.perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await app(scope, receive, noting_status)
        finally:
            seconds, route = time.perf_counter() - began, scope.get("route")
            # Anyone can make up methods and paths, and each would be a series.
            known = scope["method"] in (getattr(route, "methods", None) or ())
            method, path = (scope["method"], scope["route"].path) if known else ("", "unknown")
            REQUEST_SECONDS.labels(method, path, status).observe(seconds)
            if status >= 500 or _RUMBO.isEnabledFor(logging.DEBUG):
                tell = log.warning if status >= 500 else log.debug
                tell("request", method=method, route=path, status=status, ms=round(seconds * 1e3))

    return serve
