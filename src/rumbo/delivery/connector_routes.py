import inspect
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from rumbo.db.runtime import Row, Tx
from rumbo.delivery import connectors
from rumbo.delivery.connectors import find_connector, provider_of, shown_config
from rumbo.engine.model import Key, Model, example
from rumbo.providers.base import PROVIDERS
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Connectors")

Reading = Annotated[Tx, requires(permission("connectors:read", "See connectors", "viewer"))]
Writing = Annotated[Tx, requires(permission("connectors:write", "Set up connectors", "admin"))]


class ConnectorConfig(Model):
    model_config = example(
        {
            "type": "smtp",
            "config": {"host": "smtp.example.com", "from_address": "hello@example.com"},
        }
    )

    type: str
    config: dict[str, Any] = Field(default_factory=dict)
    """A secret that is left out, or sent back masked, stays as it is. Null removes it."""


class Connector(Answer):
    key: str
    type: str
    channel: str
    config: dict[str, Any]
    """Secrets are masked."""
    status: Literal["ok", "throttled", "broken"]
    error: str | None
    """Why it is holding its messages."""
    held_until: datetime | None
    inbound_url: str | None
    """Where the provider should send its callbacks, if it has any."""


class ConnectorType(Answer):
    type: str
    label: str
    channel: str
    description: str
    config_schema: dict[str, Any]


def _describe(tx: Tx, row: Row) -> Connector:
    provider = provider_of(tx, row)
    held_until = row["held_until"] if row["status"] != "ok" else None
    config = shown_config(provider) if provider else {}
    inbound_url = provider and provider.inbound_url
    return Connector.model_validate(
        {**row, "config": config, "held_until": held_until, "inbound_url": inbound_url}
    )


@router.get("/connector-types")
async def list_connector_types(_tx: Reading) -> Page[ConnectorType]:
    return Page(
        items=[
            ConnectorType(
                type=name,
                label=provider.label,
                channel=provider.channel,
                description=inspect.cleandoc(provider.__doc__ or ""),
                config_schema=provider.model_json_schema(),
            )
            for name, provider in PROVIDERS.items()
            if not provider.built_in
        ]
    )


@router.get("/connectors")
async def list_connectors(tx: Reading, paging: Paging) -> Page[Connector]:
    select = "SELECT * FROM connectors c"
    rows, cursor = await paging.fetch(
        tx, select, {"c.key NOT LIKE {0}": "(%"}, "c", newest_first=False
    )
    return Page(items=[_describe(tx, row) for row in rows], next=cursor)


@router.get("/connectors/{key}")
async def get_connector(tx: Reading, key: str) -> Connector:
    return _describe(tx, await find_connector(tx, key))


@router.put("/connectors/{key}")
async def save_connector(tx: Writing, key: Key, body: ConnectorConfig) -> Connector:
    """Saving a connector that was holding its messages lets them go."""
    return _describe(tx, await connectors.configure_connector(tx, key, body.type, body.config))


@router.delete("/connectors/{key}", status_code=204)
async def delete_connector(tx: Writing, key: str) -> None:
    await connectors.delete_connector(tx, key)
