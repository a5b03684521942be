"""Internal hosts that the operator allows while Rumbo runs. No route leads here.

Every transaction reads the list with its project's row, so each try goes by the latest.
"""

from rumbo.db.runtime import Runtime
from rumbo.errors import Invalid, NotFound
from rumbo.providers.guard import read_entry


def _entry(host: str) -> str:
    try:
        return read_entry(host)
    except ValueError as error:
        raise Invalid.at("", str(error)) from None


async def allow_host(runtime: Runtime, host: str) -> str:
    entry = _entry(host)
    await runtime.pool.execute(
        "INSERT INTO allowed_hosts VALUES ($1) ON CONFLICT DO NOTHING", entry
    )
    return entry


async def remove_host(runtime: Runtime, host: str) -> str:
    entry = _entry(host)
    query = "DELETE FROM allowed_hosts WHERE host = $1 RETURNING true"
    if not await runtime.pool.fetchval(query, entry):
        raise NotFound(f"{entry} was not added with `rumbo hosts allow`.")
    return entry


async def added_hosts(runtime: Runtime) -> list[str]:
    return [
        host for (host,) in await runtime.pool.fetch("SELECT host FROM allowed_hosts ORDER BY 1")
    ]
