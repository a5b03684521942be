"""The course of a request: read it, do it in one transaction, commit, then answer."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Annotated, Any, get_origin
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import FailFast, TypeAdapter, ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from rumbo.db.runtime import retrying_deadlocks
from rumbo.errors import Invalid, faults_of
from rumbo.hooks import Hook
from rumbo.web.access import permission_of, turn_away_strangers
from rumbo.web.bodies import CheckedRequest, check_storable
from rumbo.web.idempotency import Replay, remember_answer
from rumbo.web.problems import ProblemDetails

_SMALL_BODY_BYTES = 100_000
_MANY_VALUES = 50_000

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
            if self.body_field:
                await self._read_body(request)
            try:
                response = await retrying_deadlocks(lambda: attempt(request))
            except Replay as replay:
                return replay.response
            for work in request.state.afterwards:
                await work()
            return response

        return serve

    async def _read_body(self, request: CheckedRequest) -> None:
        """Before FastAPI does, which would turn these refusals into a bare 400."""
        if permission_of(self.dependant) is None:
            request.max_bytes = _SMALL_BODY_BYTES
        if not (body := await request.body()) or not _is_json(request):
            return
        if len(body) > _SMALL_BODY_BYTES or request.scope.get("is_yaml"):
            await turn_away_strangers(request)
        await request.json()
        if request.value_count > _MANY_VALUES:
            self._stop_at_the_first_bad_item(await request.json())

    def _stop_at_the_first_bad_item(self, body: Any) -> None:
        """FastAPI describes every mistake of a batch, and a million would fill the memory."""
        for name, items in self._lists.items():
            if isinstance(body, dict) and name in body:
                try:
                    items.validate_python(body[name])
                except ValidationError as error:
                    raise Invalid.of(faults_of(error.errors()[:100], name)) from None

    @cached_property
    def _lists(self) -> dict[str, TypeAdapter[Any]]:
        model = self.body_field and self.body_field.field_info.annotation
        return {
            name: TypeAdapter(Annotated[field.annotation, FailFast()])  # type: ignore[arg-type]
            for name, field in getattr(model, "model_fields", {}).items()
            if get_origin(field.annotation) is list
        }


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
    problem = {"model": ProblemDetails, "description": "A refusal, with each field at fault."}
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=Route,
        responses={"4XX": problem},
        generate_unique_id_function=lambda route: route.name,
    )
