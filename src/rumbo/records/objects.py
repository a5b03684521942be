"""The kinds of record that a project has. One comes to exist with its first record."""

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.engine.records import NO_CONDITION, SUBSCRIBER
from rumbo.errors import Conflict, Invalid
from rumbo.workflows.publishing import find_problems
from rumbo.workflows.versions import catalog_source


@catalog_source("object")
async def load_objects(tx: Tx, keys: set[str]) -> dict[str, Json]:
    rows = await tx.fetch(
        "SELECT key FROM objects WHERE project_id = current_project() AND key = ANY($1)"
        " AND external",
        list(keys),
    )
    external = {key for (key,) in rows}
    return {key: {"external": key in external} for key in keys}


async def ensure_object(tx: Tx, key: str) -> bool:
    """Returns whether it is external."""
    external: bool | None = await tx.fetchval(
        "SELECT external FROM objects WHERE project_id = current_project() AND key = $1", key
    )
    if external is None:
        await tx.execute("INSERT INTO objects (key) VALUES ($1) ON CONFLICT DO NOTHING", key)
    return bool(external)


async def save_object(tx: Tx, key: str, label: str | None, external: bool | None) -> None:
    if key == SUBSCRIBER:
        raise Invalid.at("object", "The object 'subscriber' is built in.")
    was_external = await ensure_object(tx, key)
    await tx.execute(
        "UPDATE objects SET label = coalesce($2, label), external = coalesce($3, external)"
        " WHERE project_id = current_project() AND key = $1",
        *(key, label, external),
    )
    if external and not was_external:
        await _check_nothing_needs_fields(tx, key)


async def _check_nothing_needs_fields(tx: Tx, key: str) -> None:
    if await tx.fetchval(
        "SELECT true FROM records WHERE project_id = current_project() AND object = $1"
        " AND fields::text <> '{}' LIMIT 1",
        key,
    ):
        raise Conflict(f"Rumbo holds fields of '{key}'. Delete those records first.")
    for workflow, document in await tx.fetch(
        "SELECT w.key, v.document FROM workflows w JOIN workflow_versions v ON v.id = w.version_id"
        " WHERE w.project_id = current_project() AND trigger_type = 'record' AND listens_to = $1",
        key,
    ):
        if any(problem.message == NO_CONDITION for problem in await find_problems(tx, document)):
            raise Conflict(f"{NO_CONDITION} The workflow '{workflow}' has one.")
