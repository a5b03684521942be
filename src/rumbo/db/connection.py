"""Connecting in a way that row-level security binds."""

import asyncio
import socket
from collections.abc import Awaitable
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

# A pooler passes these on. It refuses or drops any other setting that a client connects with.
_IDENTITY = {"application_name": "rumbo", "timezone": "UTC"}
_LIMITS = {
    "jit": "off",
    # A frozen or cut-off process must not keep its row locks.
    "idle_in_transaction_session_timeout": "30s",
    "lock_timeout": "20s",
}
# Each end gives up on the other after 20 s of silence. As PostgreSQL's setting and socket option.
_KEEPALIVE = (
    ("tcp_keepalives_idle", "TCP_KEEPIDLE", 10),
    ("tcp_keepalives_interval", "TCP_KEEPINTVL", 5),
    ("tcp_keepalives_count", "TCP_KEEPCNT", 2),
    ("tcp_user_timeout", "TCP_USER_TIMEOUT", 20_000),
)
# PostgreSQL has no timeout for a client that freezes in the middle of a statement.
END_ABANDONED = """
SET LOCAL ROLE NONE;
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = session_user AND application_name = 'rumbo'
  AND backend_xid IS NOT NULL AND wait_event IN ('ClientRead', 'ClientWrite')
  AND state_change < now() - current_setting('idle_in_transaction_session_timeout')::interval
"""
_WHO_AND_WHERE = "SELECT session_user || '@' || current_database()"
_POOLER_HINT = (
    "The database is behind a pooler. Set RUMBO_DIRECT_DATABASE_URL to PostgreSQL's own address."
)


class _Watchful(Direct):
    """Without keepalives, a client that was cut off would wait for its answer for ever."""

    def __init__(self, protocol: Any, transport: asyncio.Transport, *rest: Any) -> None:
        super().__init__(protocol, transport, *rest)
        link = transport.get_extra_info("socket")
        if link.family != socket.AF_UNIX:
            link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for _, option, value in _KEEPALIVE:
                if hasattr(socket, option):
                    link.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)


@dataclass(frozen=True, repr=False)
class Access:
    url: str
    """Of PostgreSQL itself."""
    limits: dict[str, str]
    pooler_url: str | None = None

    @classmethod
    async def of(cls, url: str, direct_url: str | None = None) -> "Access":
        db = await _reach(cls(direct_url or url, _LIMITS).connect())
        try:
            if db.get_server_version().major < OLDEST_POSTGRES:
                raise SetupError(f"Rumbo needs PostgreSQL {OLDEST_POSTGRES} or later.")
            # A pooler that drops this setting would drop the role too.
            if await db.fetchval("SHOW lock_timeout") != _LIMITS["lock_timeout"]:
                raise SetupError(_POOLER_HINT)
            exempt = await db.fetchval(
                "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"
            )
            named = await db.fetchval(_WHO_AND_WHERE)
        finally:
            await db.close()
        if direct_url:
            await _check_pooler(url, named)
        # Such a role would see past row-level security, so work as the plain owner instead.
        limits = _LIMITS | ({"role": "pg_database_owner"} if exempt else {})
        return cls(direct_url, limits, url) if direct_url else cls(url, limits)

    @property
    def session(self) -> dict[str, str]:
        return _IDENTITY | self.limits | {name: str(value) for name, _, value in _KEEPALIVE}

    @property
    def begin(self) -> str:
        """Through a pooler, any transaction may get any session, so it brings its own settings."""
        settings = self.limits.items() if self.pooler_url else ()
        return "BEGIN;" + "".join(f"SET LOCAL {name} = '{value}';" for name, value in settings)

    async def connect(self) -> Direct:
        """A session of its own, never through the pooler: it can listen and hold locks."""
        return await asyncpg.connect(
            self.url,
            server_settings=self.session | {"application_name": "rumbo direct"},
            timeout=15,
            connection_class=_Watchful,
        )


async def _check_pooler(url: str, expected: str) -> None:
    """As another role, its transactions might see past row-level security."""
    db = await _reach(asyncpg.connect(url, timeout=15, statement_cache_size=0))
    try:
        if (found := await db.fetchval(_WHO_AND_WHERE)) != expected:
            raise SetupError(
                f"RUMBO_DATABASE_URL leads to {found}, but RUMBO_DIRECT_DATABASE_URL to {expected}."
            )
    finally:
        await db.close()


async def _reach(connecting: Awaitable[Direct]) -> Direct:
    try:
        return await connecting
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        if "unsupported startup parameter" in str(error):
            raise SetupError(_POOLER_HINT) from None
        raise SetupError(f"Cannot connect to the database: {str(error) or 'timed out'}") from None


async def open_pool(access: Access, size: int) -> Pool:
    return await asyncpg.create_pool(
        access.pooler_url or access.url,
        server_settings=_IDENTITY if access.pooler_url else access.session,
        min_size=2,
        max_size=size,
        timeout=15,
        # A prepared statement belongs to one session.
        statement_cache_size=0 if access.pooler_url else 500,
        connection_class=_Watchful,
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
