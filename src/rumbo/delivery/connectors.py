"""A project's accounts with providers. Their configs are stored encrypted."""

from collections.abc import Mapping
from typing import Any

from cryptography.fernet import InvalidToken
from pydantic import SecretStr, ValidationError
from yarl import URL

from rumbo.db.runtime import Row, Tx
from rumbo.engine.messages import CAPTURE, Route
from rumbo.engine.model import Json
from rumbo.errors import Conflict, Invalid, did_you_mean, faults_of
from rumbo.projects.projects import project_created
from rumbo.providers.base import PROVIDERS, Provider
from rumbo.web.links import public_url
from rumbo.work.lanes import open_lane
from rumbo.workflows.versions import catalog_source

MASK = "********"


def lane_keys(connector_id: int) -> tuple[str, str]:
    """Of its two lanes: the urgent one, then the bulk one."""
    return f"{connector_id} urgent", f"{connector_id} bulk"


async def find_lanes(tx: Tx, connector_ids: set[int]) -> dict[tuple[int, bool], int]:
    """Lane ids, by connector and whether the lane is the urgent one."""
    rows = await tx.fetch(
        "SELECT key, id FROM lanes"
        " WHERE project_id = current_project() AND kind = 'sends' AND key = ANY($1)",
        [key for connector_id in connector_ids for key in lane_keys(connector_id)],
    )
    return {(int(key.split()[0]), key.endswith("urgent")): lane for key, lane in rows}


_BY_KEY = "SELECT * FROM connectors WHERE project_id = current_project() AND key = $1"


async def connector_with_key(tx: Tx, key: str | None) -> Row | None:
    return await tx.fetchrow(_BY_KEY, key)


async def find_connector(tx: Tx, key: str) -> Row:
    return await tx.one(f"connector '{key}'", f"{_BY_KEY} AND key NOT LIKE '(%'", key)


def provider_of(tx: Tx, connector: Row) -> Provider | None:
    """None if it was encrypted under a master key that this process does not have."""
    try:
        config = tx.runtime.vault.unseal(connector["sealed_config"])
    except InvalidToken:
        return None
    provider = PROVIDERS[connector["type"]].model_validate(config)
    if provider.calls_back:
        provider.listen_at(public_url(tx, f"/inbound/{tx.project.id}/{connector['key']}"))
    return provider


def shown_config(provider: Provider) -> Json:
    config = provider.model_dump(exclude=set(provider.unshown))
    return {name: _masked(name, value) for name, value in config.items()}


def without_secrets(address: str) -> str:
    """Tokens often ride in the query or the user's part of an address."""
    url = URL(address)
    return str(url.with_user(None).with_query(None)) if url.query_string or url.user else address


def _masked(name: str, value: Any) -> Any:
    if isinstance(value, SecretStr):
        return MASK
    if isinstance(value, dict):
        return {key: _masked(key, item) for key, item in value.items()}
    if name.endswith("url") and value and (plain := without_secrets(value)) != value:
        return f"{plain}?{MASK}"
    return value


def _revealed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _revealed(item) for key, item in value.items()}
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def _with_kept_secrets(config: Mapping[str, Any], stored: Mapping[str, Any], shown: Json) -> Json:
    """A secret that is left out, or sent back as it was shown, stays as it is."""
    merged = {name: stored[name] for name in stored if shown.get(name) == MASK} | dict(config)
    for name, value in config.items():
        if isinstance(value, dict) and isinstance(shown.get(name), dict):
            merged[name] = {k: stored[name].get(k, v) if v == MASK else v for k, v in value.items()}
        elif name in shown and value == shown[name]:
            merged[name] = stored[name]
    return merged


def read_config(kind: str, config: Json, previous: Provider | None = None) -> Provider:
    if kind not in PROVIDERS or PROVIDERS[kind].built_in:
        raise Invalid.at(
            "type", f"There is no connector type '{kind}'.{did_you_mean(kind, PROVIDERS)}"
        )
    merged = config
    if previous and previous.provider_type == kind:
        merged = _with_kept_secrets(
            config, _revealed(previous.model_dump()), shown_config(previous)
        )
    try:
        provider = PROVIDERS[kind].model_validate(merged)
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors(), "config")) from None
    kept = [name for name in merged if merged[name] != config.get(name)]
    if previous and kept and (moved := _moved(previous, provider)):
        raise Invalid.at(f"config.{kept[0]}", f"As {moved} has changed, give this again, or null.")
    return provider


def _moved(previous: Provider, provider: Provider) -> str | None:
    """The field that would send the secrets to another server, if any."""

    def server(config: Provider, name: str) -> object:
        value = _revealed(getattr(config, name, None))
        return URL(value).origin() if value and name.endswith("url") else value

    fields = provider.destination_fields
    return next((name for name in fields if server(previous, name) != server(provider, name)), None)


async def save_connector(tx: Tx, key: str, provider: Provider) -> Row:
    """Saving also ends a hold, since it is how a broken connector gets mended."""
    saved = await tx.fetchrow(
        """
        INSERT INTO connectors AS c (key, type, channel, sealed_config, created_at)
        VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (project_id, key) DO UPDATE
        SET type = $2, sealed_config = $4, revision = c.revision + 1,
            status = 'ok', error = NULL, held_until = NULL, strikes = 0, booked_until = 0
        WHERE c.channel = $3
        RETURNING *
        """,
        *(key, provider.provider_type, provider.channel),
        *(tx.runtime.vault.seal(_revealed(provider.model_dump())), tx.now),
    )
    if saved is None:
        raise Conflict(f"The connector '{key}' serves another channel. Choose another key.")
    urgent, bulk = lane_keys(saved["id"])
    tx.to_wake.add(await open_lane(tx, "sends", "urgent_sends", urgent))
    tx.to_wake.add(await open_lane(tx, "sends", "bulk_sends", bulk))
    return saved


async def configure_connector(tx: Tx, key: str, kind: str, config: Json) -> Row:
    """Saves a config as a user gave it, over the one that is stored."""
    stored = await connector_with_key(tx, key)
    previous = provider_of(tx, stored) if stored else None
    provider = read_config(kind, config, previous).replacing(previous, tx.now)
    return await save_connector(tx, key, provider)


async def delete_connector(tx: Tx, key: str) -> None:
    connector_id = (await find_connector(tx, key))["id"]
    # The lock waits for batches that are queueing messages for it.
    await tx.execute("SELECT FROM connectors WHERE id = $1 FOR UPDATE", connector_id)
    if await tx.fetchval(
        "SELECT true FROM deliveries WHERE project_id = current_project() AND connector_id = $1"
        " AND status IN ('pending', 'failed') LIMIT 1",
        connector_id,
    ):
        raise Conflict("It still has messages to send. Mend it, or cancel their executions.")
    await tx.execute("DELETE FROM connectors WHERE id = $1", connector_id)
    lanes = await find_lanes(tx, {connector_id})
    await tx.execute("DELETE FROM lanes WHERE id = ANY($1)", list(lanes.values()))


@project_created.listen
async def _capture_in_test_projects(tx: Tx) -> None:
    if tx.project.is_test:
        await save_connector(tx, CAPTURE, PROVIDERS["capture"]())


@catalog_source("connector")
async def load_routes(tx: Tx, _keys: set[str]) -> dict[str, Route]:
    rows = await tx.fetch(
        "SELECT id, key, channel FROM connectors WHERE project_id = current_project() ORDER BY id"
    )
    return {row["key"]: Route(*row) for row in rows}
