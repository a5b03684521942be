"""Connecting in a way that row-level security binds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import asyncpg
import orjson

from rumbo.errors import SetupError

if TYPE_CHECKING:
    Direct = asyncpg.Connection[asyncpg.Record]
    Connection = Direct | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    Pool = asyncpg.Pool[asyncpg.Record]
else:
    Direct = Connection = asyncpg.Connection
    Pool = asyncpg.Pool

OLDEST_POSTGRES = 15
ALL_PROJECTS = "SET LOCAL rumbo.all_projects = 'on'"

_SESSION = {
    "application_name": "rumbo",
    "timezone": "UTC",
    "jit": "off",
    # A frozen or cut-off process must not keep its row locks.
    "idle_in_transaction_session_timeout": "30s",
    "lock_timeout": "20s",
    "tcp_keepalives_idle": "15",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
}


@dataclass(frozen=True, repr=False)
class Access:
    url: str
    session: dict[str, str]

    @classmethod
    async def of(cls, url: str) -> "Access":
        try:
            db = await asyncpg.connect(url, timeout=15)
        except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise SetupError(f"Cannot connect to the database: {error or 'timed out'}") from None
        try:
            if db.get_server_version().major < OLDEST_POSTGRES:
                raise SetupError(f"Rumbo needs PostgreSQL {OLDEST_POSTGRES} or later.")
            exempt = await db.fetchval(
                "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
            )
        finally:
            await db.close()
        # Such a role would see past row-level security, so work as the plain owner instead.
        return cls(url, _SESSION | ({"role": "pg_database_owner"} if exempt else {}))

    async def connect(self) -> Direct:
        return await asyncpg.connect(self.url, server_settings=self.session, timeout=15)


async def open_pool(access: Access, size: int) -> Pool:
    return await asyncpg.create_pool(
        access.url,
        server_settings=access.session,
        min_size=2,
        max_size=size,
        timeout=15,
        statement_cache_size=500,
        init=_use_orjson,
        reset=_nothing_to_reset,
    )


async def _use_orjson(db: Direct) -> None:
    def encode_jsonb(value: Any) -> bytes:
        # PgQueuer passes text that is JSON already.
        return b"\x01" + (value.encode() if isinstance(value, str) else orjson.dumps(value))

    def decode_jsonb(data: bytes) -> Any:
        return orjson.loads(data[1:])

    for name, encoder, decoder in (
        ("json", orjson.dumps, orjson.loads),
        ("jsonb", encode_jsonb, decode_jsonb),
    ):
        await db.set_type_codec(
            name, schema="pg_catalog", encoder=encoder, decoder=decoder, format="binary"
        )


async def _nothing_to_reset(_db: Direct) -> None:
    """All settings are local to a transaction, which saves a round trip on each release."""
