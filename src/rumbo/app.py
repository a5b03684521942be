"""The HTTP application: every feature's routes in one place."""

from functools import cache
from importlib.metadata import version

from fastapi import FastAPI

from rumbo.db.runtime import Runtime
from rumbo.features import load_features
from rumbo.operations.requests import observing_requests
from rumbo.web.apps import open_to_other_origins
from rumbo.web.description import completed
from rumbo.web.problems import answer_with_problems
from rumbo.web.routing import keeping_escaped_slashes

_DESCRIPTION = """
Send `Authorization: Bearer KEY`. Errors are RFC 9457 problems with `errors: [{path, message}]`.
Lists take `limit` and `cursor`. A POST with an `Idempotency-Key` takes effect once in 24 hours.
Each call names the scope that it needs in `x-scope`.
"""


def create_app(runtime: Runtime | None) -> FastAPI:
    """With no runtime, the application can only describe itself."""
    app = FastAPI(
        title="Rumbo",
        version=version("rumbo"),
        description=_DESCRIPTION,
        # FastAPI's own pages would load scripts from other sites.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.runtime = runtime
    answer_with_problems(app)

    @app.get("/healthz", tags=["Operations"], operation_id="check_health")
    async def check_health() -> dict[str, str]:
        """Answers 200 once requests can be served."""
        await app.state.runtime.pool.execute("SELECT")
        return {"status": "ok"}

    modules = load_features(routes=True)
    routers = [module.router for module in modules if module.__name__.endswith("routes")]
    for router in routers:
        app.include_router(router)
    routes = [route for one in routers for route in one.routes]
    describe = app.openapi
    app.openapi = cache(lambda: completed(describe(), routes))  # type: ignore[method-assign]
    app.add_middleware(open_to_other_origins, routes)
    app.add_middleware(keeping_escaped_slashes)
    app.add_middleware(observing_requests)
    return app
