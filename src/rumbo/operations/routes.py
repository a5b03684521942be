import asyncio
import hmac
from collections.abc import Iterable

from fastapi import Request, Response
from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.metrics_core import Metric

from rumbo.db.runtime import UNAVAILABLE
from rumbo.errors import NotFound, Refusal, Unauthorized
from rumbo.operations.metrics import SILENT_SECONDS, read_metrics, worker_silence
from rumbo.operations.requests import REQUEST_SECONDS
from rumbo.web.access import runtime_of
from rumbo.web.routing import api_router

router = api_router("Operations", prefix="")

_PATIENCE_SECONDS = 2
_THIS_PROCESS = ProcessCollector(registry=None)


class NotReady(Refusal):
    status = 503


class _Collected(list[Metric]):
    def collect(self) -> Iterable[Metric]:
        return self


@router.get("/readyz", include_in_schema=False)
async def check_readiness(request: Request, workers: bool = False) -> dict[str, str]:
    """For load balancers. With `workers`, for monitors: it also fails when none is working."""
    runtime = runtime_of(request)
    if runtime.stopping.is_set():
        raise NotReady("This server is stopping.")
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS), runtime.pool.acquire() as db:
            if await db.fetchval("SELECT pg_is_in_recovery()"):
                raise NotReady("The database is read-only.")
            if workers and await worker_silence(db) > SILENT_SECONDS:
                raise NotReady("No worker has shown itself for a minute.")
    except UNAVAILABLE:
        raise NotReady("The database does not answer.") from None
    return {"status": "ready"}


@router.get("/metrics", include_in_schema=False)
async def show_metrics(request: Request) -> Response:
    runtime = runtime_of(request)
    if not (token := runtime.settings.metrics_token):
        raise NotFound("Metrics are off. Set RUMBO_METRICS_TOKEN.")
    given, wanted = request.headers.get("authorization", ""), f"Bearer {token.get_secret_value()}"
    if not hmac.compare_digest(given.encode(), wanted.encode()):
        raise Unauthorized("Send RUMBO_METRICS_TOKEN, as Authorization: Bearer TOKEN.")
    own = [*REQUEST_SECONDS.collect(), *_THIS_PROCESS.collect()]
    text = generate_latest(_Collected([*await read_metrics(runtime), *own]))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
