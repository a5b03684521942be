"""The course of a request: read it, do it in one transaction, commit, then answer."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from rumbo.db.runtime import retrying_deadlocks
from rumbo.hooks import Hook
from rumbo.web.bodies import CheckedRequest, check_storable
from rumbo.web.idempotency import Replay, remember_answer
from rumbo.web.problems import ProblemDetails

request_handled: Hook[[Request, Response], None] = Hook()
"""Called before the commit, for each request that was not refused."""


def keeping_escaped_slashes(app: ASGIApp) -> ASGIApp:
    """Routes by the path as it was sent, so that an id such as `shop%2F41` stays one segment."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if b"%" in scope.get("raw_path", b""):
            scope["path"] = scope["raw_path"].decode(errors="replace")
        await app(scope, receive, send)

    return route


class Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def attempt(request: Request) -> Response:
            request.state.afterwards, request.state.committed = [], False
            async with AsyncExitStack() as request.state.stack:
                response = await handle(request)
                if not request.state.committed:
                    await request_handled(request, response)
                    await remember_answer(request, response)
            return response

        async def serve(plain: Request) -> Response:
            request = CheckedRequest(_as_json(plain), plain.receive)
            request.scope["path_params"] = {k: unquote(v) for k, v in plain.path_params.items()}
            check_storable({**request.path_params, **request.query_params})
            # Read here, as FastAPI would turn these refusals into a bare 400.
            if self.body_field and _is_json(request) and await request.body():
                await request.json()
            try:
                response = await retrying_deadlocks(lambda: attempt(request))
            except Replay as replay:
                return replay.response
            for work in request.state.afterwards:
                await work()
            return response

        return serve


def _is_json(request: Request) -> bool:
    return "json" in request.headers.get("content-type", "")


def _as_json(request: Request) -> dict[str, Any]:
    """`curl -d` calls its JSON a form. That is safe to overlook where a key is the credential."""
    scope, headers = dict(request.scope), request.headers
    if "authorization" in headers and "multipart" not in headers.get("content-type", ""):
        scope["is_yaml"] = "yaml" in headers.get("content-type", "")
        others = [pair for pair in headers.raw if pair[0] != b"content-type"]
        scope["headers"] = [*others, (b"content-type", b"application/json")]
    return scope


def after_commit(request: Request, work: Callable[[], Awaitable[None]]) -> None:
    """For what must be done before answering, but with no transaction held open."""
    request.state.afterwards.append(work)


async def commit_early(request: Request) -> None:
    """For a route that has changed nothing, and is about to wait for another server."""
    # The answer to such a request is stored in its transaction.
    if "idempotency-key" not in request.headers:
        request.state.committed = True
        await request.state.stack.aclose()


def api_router(tag: str, prefix: str = "/api") -> APIRouter:
    """A module of a feature whose name ends in `routes` is served if it has this as `router`."""
    problem = {"model": ProblemDetails, "description": "A refusal, as application/problem+json."}
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=Route,
        responses={"4XX": problem},
        generate_unique_id_function=lambda route: route.name,
    )
