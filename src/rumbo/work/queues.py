"""Which queues have a worker. A queue is a pool of lanes, as operators choose it."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import get_args

from rumbo.db.connection import Direct
from rumbo.db.runtime import UNAVAILABLE, Runtime
from rumbo.logs import log
from rumbo.work.lanes import Pool

QUEUES: tuple[str, ...] = get_args(Pool)

_WATCH_SECONDS = 30
_KEY = "'lanes'::regclass::oid"
_UNSERVED = f"""
SELECT queue FROM unnest($1::text[]) WITH ORDINALITY AS queues (queue, place)
WHERE NOT EXISTS (
    SELECT FROM pg_locks
    WHERE locktype = 'advisory' AND classid = {_KEY} AND objid = hashtext(queue)::oid
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
)
ORDER BY place
"""


async def announce_queues(db: Direct, queues: Collection[str]) -> None:
    """With shared locks, which end with the worker's session."""
    await db.execute(
        f"SELECT pg_advisory_lock_shared({_KEY}::int, hashtext(queue))"
        " FROM unnest($1::text[]) queue",
        list(queues),
    )


async def unserved_queues(runtime: Runtime) -> list[str]:
    """With all of them, there is no worker at all, and nothing is swept either."""
    return [queue for (queue,) in await runtime.pool.fetch(_UNSERVED, QUEUES)]


async def watch_queues(runtime: Runtime) -> None:
    """Complains of queues that no worker takes, until it is cancelled."""
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        with suppress(*UNAVAILABLE):
            if queues := await unserved_queues(runtime):
                log.error("no worker takes these queues, so their work waits", queues=queues)
