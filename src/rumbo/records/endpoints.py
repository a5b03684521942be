"""The webhook connector that a short form holds, which keeps its secrets."""

from collections.abc import Iterator

from fastapi import Request
from yarl import URL

from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import (
    configure_connector,
    connector_with_key,
    provider_of,
    shown_config,
)
from rumbo.engine.action import Issue
from rumbo.engine.model import Json
from rumbo.errors import Conflict, Fault, Invalid
from rumbo.providers.guard import InternalAddress
from rumbo.web.access import require_scope


async def save_endpoint(
    tx: Tx, request: Request, connector: str, field: str, config: Json, is_its_own: bool
) -> None:
    """`field` is where the form has the config."""
    require_scope(request, "connectors:write")
    if not is_its_own and await load_endpoint(tx, connector) is not None:
        raise Conflict(f"There is already a connector '{connector}'. Choose another key.")
    try:
        await configure_connector(tx, connector, "webhook", config)
    except Invalid as refusal:
        faults = [
            Fault(path=fault.path.replace("config", field, 1), message=fault.message)
            for fault in refusal.faults
        ]
        raise Invalid.of(faults) from None


async def load_endpoint(tx: Tx, connector: str | None) -> Json | None:
    """A connector's config, with its secrets masked."""
    row = await connector_with_key(tx, connector)
    provider = provider_of(tx, row) if row else None
    return shown_config(provider) if provider else None


def address_warnings(tx: Tx, field: str, address: str | None) -> Iterator[Issue]:
    """For an address that is plainly internal. A name is resolved only when it is called."""
    if address:
        url = URL(address)
        try:
            tx.runtime.network.guard.check_literal(url.raw_host or "", url.port or 0)
        except InternalAddress as error:
            yield Issue(field=field, message=str(error))
