"""Every error leaves as an RFC 9457 problem."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, SerializeAsAny
from starlette.exceptions import HTTPException

from rumbo.db.runtime import UNAVAILABLE
from rumbo.errors import Fault, Invalid, Refusal, TooMany, faults_of
from rumbo.logs import log


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    detail: str = Field(examples=["email: An email address must have an @-sign."])
    errors: Sequence[SerializeAsAny[Fault]]


def problem(
    status: int, detail: str, faults: Sequence[Fault] = (), headers: Mapping[str, str] | None = None
) -> Response:
    errors = faults or [Fault(path="", message=detail)]
    body = ProblemDetails(
        title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors
    )
    return Response(body.model_dump_json(), status, headers, "application/problem+json")


def answer_with_problems(app: FastAPI) -> None:
    async def refusal(_request: Request, error: Refusal) -> Response:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
        if isinstance(error, TooMany):
            headers = {"Retry-After": str(error.retry_after)}
        return problem(error.status, error.detail, error.faults, headers)

    async def invalid(request: Request, error: RequestValidationError) -> Response:
        errors = error.errors()
        if any(one["loc"] == ("path", "id") for one in errors):
            return problem(404, "There is nothing with that id.")
        # The first part only says body, query or path.
        located = [one | {"loc": one["loc"][1:] or one["loc"]} for one in errors[:100]]
        return await refusal(request, Invalid.of(faults_of(located)))

    async def http_error(_request: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, headers=error.headers)

    async def unavailable(_request: Request, error: Exception) -> Response:
        log.warning("database unavailable", error=type(error).__name__)
        detail = "The database is not available. Try again, with the same Idempotency-Key."
        return problem(503, detail, headers={"Retry-After": "1"})

    async def unexpected(_request: Request, _error: Exception) -> Response:
        detail = "Rumbo failed unexpectedly. The server's log has the details."
        # uvicorn hangs up next, which would fail a client's next call unless it is told.
        return problem(500, detail, headers={"Connection": "close"})

    app.exception_handler(Refusal)(refusal)
    app.exception_handler(RequestValidationError)(invalid)
    app.exception_handler(HTTPException)(http_error)
    app.exception_handler(Exception)(unexpected)
    for kind in UNAVAILABLE:
        app.exception_handler(kind)(unavailable)
