"""A process's connections, and the transactions that scope every query to one project."""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast
from uuid import UUID

import asyncpg
import orjson

from rumbo.db.connection import ALL_PROJECTS, Access, Connection, Pool, open_pool
from rumbo.db.keyring import master_key, open_vault
from rumbo.db.pace import Pace
from rumbo.db.waking import lower_flag, wake_lanes
from rumbo.engine.plans import Plan
from rumbo.engine.project import SYSTEM, Actor, Project, ProjectSettings, World
from rumbo.errors import NotFound
from rumbo.providers.guard import Guard
from rumbo.providers.network import Network
from rumbo.settings import Settings
from rumbo.vault import Vault

T = TypeVar("T")
Row = asyncpg.Record

# The database is away or busy: the same work will succeed later.
UNAVAILABLE = (
    OSError,
    asyncpg.ConnectionDoesNotExistError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.LockNotAvailableError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.TransactionRollbackError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)

# Batches look rows up by key, on tables that go from empty to millions between two runs of
# ANALYZE. Left to those statistics, the planner scans whole tables for them.
_BY_INDEX = (
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;"
    "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;"
    "SET LOCAL plan_cache_mode = force_generic_plan;"
)
_REPLAN_ROWS = 10_000
_DEFAULT_URL = "http://127.0.0.1:8400"
_UNSYNCED = f"{_BY_INDEX}SET LOCAL synchronous_commit = off"
_WAKING = f"{ALL_PROJECTS};{_UNSYNCED}; SET LOCAL lock_timeout = 250"
_PROJECT = """
SELECT id, name, timezone, is_test, settings::text, uses::text, plan::text,
       (SELECT max(url) FROM served_address), ARRAY(SELECT host FROM allowed_hosts),
       clock_timestamp() + clock_offset
FROM projects WHERE id = $1
"""


class Tx:
    """A transaction in which row-level security shows one project's rows."""

    def __init__(self, runtime: "Runtime", db: Connection, project: Project, now: datetime) -> None:
        self.runtime = runtime
        self.project = project
        self.now = now
        """By the project's clock."""
        self.actor: Actor = SYSTEM
        self.quiet = False
        """Whether its changes start no journey, as those of an import."""
        self.to_wake: set[int] = set()
        """Lanes that get a worker once this has committed."""
        self._db = db
        self.execute, self.fetch = db.execute, db.fetch
        self.fetchrow, self.fetchval = db.fetchrow, db.fetchval

    @property
    def world(self) -> World:
        return World(self.project, self.now)

    @asynccontextmanager
    async def visiting(self, project_id: UUID) -> AsyncIterator["Tx | None"]:
        """The same transaction inside another project, if it exists. Use only that meanwhile."""
        await self.execute(_enter(project_id))
        row = await self.fetchrow(_PROJECT, project_id)
        guest = Tx(self.runtime, self._db, _project(*row[:-3]), row[-1]) if row else None
        try:
            yield guest
        finally:
            with suppress(asyncpg.InFailedSQLTransactionError):
                await self.execute(_enter(self.project.id))
        self.to_wake |= guest.to_wake if guest else set()

    async def plan_by_index(self) -> None:
        """For a request that goes on to do batch work."""
        await self.execute(_BY_INDEX)

    async def one(self, what: str, query: str, *args: object) -> Row:
        """The row that the user has named, or a 404 that says `what` is not there."""
        row = await self.fetchrow(query, *args)
        if row is None:
            raise NotFound(f"There is no {what}.")
        return row

    async def write(self, query: str, rows: Sequence[Sequence[object]], *args: object) -> list[Row]:
        """Runs a query that unnests one array per column, then takes `args`."""
        if not rows:
            return []
        self.runtime.rows_written += len(rows)
        first, *others = zip(*rows, strict=True)
        # unnest pads a short array with nulls, which is cheaper than sending them.
        others = [() if one[0] is None and one.count(None) == len(one) else one for one in others]
        return await self.fetch(query, first, *others, *args)


@dataclass
class Runtime:
    """What one process holds for as long as it runs."""

    settings: Settings
    vault: Vault
    access: Access
    pool: Pool
    network: Network
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    rows_written: int = 0
    _planned_at: dict[int, int] = field(default_factory=dict)
    """By server process: `rows_written` when it last dropped its plans."""
    _served_at: str | None = None
    _shared: dict[Callable[[], Any], Any] = field(default_factory=dict)

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator["Runtime"]:
        assert settings.database_url
        master = master_key(settings)
        direct = settings.direct_database_url
        access = await Access.of(
            settings.database_url.get_secret_value(), direct.get_secret_value() if direct else None
        )
        pool = await open_pool(access, settings.pool_size)
        network = Network(Guard(settings.allowed_hosts.split(",")))
        try:
            async with pool.acquire() as db:
                vault = await open_vault(db, access, master)
            yield cls(settings, vault, access, pool, network)
        finally:
            await network.close()
            pool.terminate()

    @property
    def public_url(self) -> str:
        """A lone worker or a command that was given none goes by what `rumbo serve` last used."""
        return (self.settings.public_url or self._served_at or _DEFAULT_URL).rstrip("/")

    async def announce_address(self) -> None:
        await self.pool.execute(
            "WITH old AS (DELETE FROM served_address) INSERT INTO served_address VALUES ($1)",
            self.public_url,
        )

    def shared(self, make: Callable[[], T]) -> T:
        """The process's one instance of something, made on first use."""
        if make not in self._shared:
            self._shared[make] = make()
        return cast(T, self._shared[make])

    @asynccontextmanager
    async def _begin(self, setup: str) -> AsyncIterator[Connection]:
        async with self.pool.acquire() as db:
            try:
                # A plan made for an empty table would be kept until the next ANALYZE.
                if self.rows_written - self._planned_at.get(db.get_server_pid(), 0) > _REPLAN_ROWS:
                    self._planned_at[db.get_server_pid()] = self.rows_written
                    setup = f"DISCARD PLANS; {setup}"
                await db.execute(f"{self.access.begin} {setup}")
                yield db
                if await db.execute("COMMIT") != "COMMIT":
                    raise RuntimeError("The transaction had failed, and was rolled back.")
            except BaseException:
                with suppress(*UNAVAILABLE):
                    await db.execute("ROLLBACK")
                raise

    @asynccontextmanager
    async def transaction(
        self,
        project_id: UUID,
        by_index: bool = False,
        first: Callable[[Connection], Awaitable[None]] | None = None,
    ) -> AsyncIterator[Tx]:
        """`by_index` is for batch work. `first` runs before the project is read, to create it."""
        setup = f"{_enter(project_id)};{_BY_INDEX if by_index else ''}"
        async with self._begin(setup) as db:
            if first:
                await first(db)
            row = await db.fetchrow(_PROJECT, project_id)
            if row is None:
                raise NotFound("There is no such project.")
            self._served_at, self.network.guard.added = row[-3], row[-2]
            tx = Tx(self, db, _project(*row[:-3]), row[-1])
            yield tx
        await self.wake(tx.to_wake)

    @asynccontextmanager
    async def across_projects(self, by_index: bool = False) -> AsyncIterator[Connection]:
        """Sees every project's rows. A test lists the few modules that may call this."""
        async with self._begin(f"{ALL_PROJECTS};{_BY_INDEX if by_index else ''}") as db:
            yield db

    async def wake(self, lanes: Iterable[int]) -> None:
        await self._pace.wake(lanes)

    @cached_property
    def _pace(self) -> Pace:
        return Pace(self._wake_now)

    async def _wake_now(self, lanes: list[int]) -> None:
        # A wake-up is only a hint: if it is lost, the sweep finds the work.
        with suppress(*UNAVAILABLE):
            try:
                async with self._begin(_WAKING) as db:
                    await wake_lanes(db, lanes, skip_locked=False)
            except asyncpg.LockNotAvailableError:
                # A lane that a frozen worker has locked must not hold up all the others.
                async with self._begin(_WAKING) as db:
                    await wake_lanes(db, lanes, skip_locked=True)

    async def take_wake_up(self, project_id: UUID, lane_id: int) -> Row | None:
        """The lane, unless it is gone. From now on it can be woken again."""
        async with self._begin(f"{_enter(project_id)};{_UNSYNCED}") as db:
            return await lower_flag(db, lane_id)


def _enter(project_id: UUID) -> str:
    return f"SET LOCAL rumbo.project = '{project_id.hex}'"


@lru_cache(maxsize=4_096)
def _project(
    id: UUID,
    name: str,
    timezone: str | None,
    is_test: bool,
    settings: str,
    uses: str,
    plan: str | None,
) -> Project:
    parsed = ProjectSettings.model_validate_json(settings)
    return Project(
        id,
        name,
        timezone,
        is_test,
        parsed,
        frozenset(orjson.loads(uses)),
        Plan.model_validate_json(plan) if plan else None,
    )


async def retrying_deadlocks(work: Callable[[], Awaitable[T]]) -> T:
    for attempt in range(4):
        with suppress(asyncpg.DeadlockDetectedError):
            return await work()
        await asyncio.sleep(random.uniform(0, 0.02 * 2**attempt))
    return await work()


def by_key(alias: str, id: str) -> str:
    """SQL that joins a table keyed by `(project_id, id)` to the rows that supply `id`.

    With a plain `project_id = current_project()`, a planner whose statistics are stale reads all
    of the project's rows for each batch. Tied to the other side, only a look-up by key is left.
    """
    project = f"CASE WHEN {id} IS NOT NULL THEN current_project() END"
    return f"{alias}.project_id = {project} AND {alias}.id = {id}"


def dumps(value: object) -> str | None:
    """JSON for an array parameter, where asyncpg would take a list for another dimension."""
    return None if value is None else orjson.dumps(value).decode()
