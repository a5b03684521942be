"""The one dependency through which every route learns who calls, and gets its transaction."""

from contextlib import AsyncExitStack
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.dependencies.models import Dependant
from fastapi.security import HTTPBearer

from rumbo.db.runtime import Runtime, Tx
from rumbo.errors import Forbidden, NotFound, Unauthorized
from rumbo.web.apps import is_for_apps
from rumbo.web.callers import CREDENTIALS, Caller, authorized
from rumbo.web.idempotency import claim_idempotency_key
from rumbo.web.permissions import Permission

_bearer = HTTPBearer(auto_error=False, description="An API key.")


class Requires:
    def __init__(self, permission: Permission) -> None:
        self.permission = permission

    async def __call__(self, request: Request, _documented: Annotated[Any, Depends(_bearer)]) -> Tx:
        tx, caller = await authorize(request, self.permission)
        tx.actor, request.state.tx = caller.actor, tx
        request.state.permission = self.permission
        await claim_idempotency_key(request, tx)
        return tx


def requires(permission: Permission) -> Any:
    """Use as `Annotated[Tx, requires(...)]`. The transaction commits before the answer leaves."""
    return Depends(Requires(permission))


def permission_of(dependant: Dependant) -> Permission | None:
    """What a route requires, however deep among its dependencies."""
    if isinstance(dependant.call, Requires):
        return dependant.call.permission
    return next(filter(None, map(permission_of, dependant.dependencies)), None)


async def turn_away_strangers(request: Request) -> None:
    """Before costly work that comes ahead of the request's own transaction."""
    async with AsyncExitStack() as request.state.stack:
        await _identify(request)


async def authorize(request: Request, permission: Permission) -> tuple[Tx, Caller]:
    tx, caller = await _identify(request)
    if permission.name not in caller.permissions:
        raise Forbidden(f"This needs the scope {permission.name}.")
    if caller.public and not is_for_apps(request.scope["route"]):
        raise Forbidden("A public key cannot make this call.")
    request.state.caller = caller
    await authorized(request, tx)
    return tx, caller


async def _identify(request: Request) -> tuple[Tx, Caller]:
    claim = next(filter(None, (read(request) for read in CREDENTIALS)), None)
    if claim is None and "authorization" not in request.headers:
        raise Unauthorized("Send an API key, as Authorization: Bearer KEY.")
    if claim is not None:
        try:
            transaction = runtime_of(request).transaction(claim.project_id)
            tx = await request.state.stack.enter_async_context(transaction)
        except NotFound:
            pass
        else:
            if caller := await claim.verify(tx):
                return tx, caller
    raise Unauthorized("These credentials are not valid, or no longer are.")


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


def caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


def require_scope(request: Request, scope: str) -> None:
    """For what only some of a route's requests need."""
    if scope not in caller_of(request).permissions:
        raise Forbidden(f"This needs the scope {scope}.")
