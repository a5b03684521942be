"""The vault's keys are random, and stored under the master key.

So a new master key changes one row, and no secret, nor any link that has been sent.
"""

import secrets

import asyncpg
from cryptography.fernet import InvalidToken

from rumbo.db.connection import Access, Connection
from rumbo.errors import SetupError
from rumbo.settings import Settings
from rumbo.vault import Vault

_SHORTEST_KEY = 16


def new_key() -> str:
    return secrets.token_urlsafe(32)


def master_key(settings: Settings) -> Vault:
    assert settings.secret_key
    keys = [key.strip() for key in settings.secret_key.get_secret_value().split(",")]
    if min(map(len, keys)) < _SHORTEST_KEY:
        raise SetupError(
            f"RUMBO_SECRET_KEY needs {_SHORTEST_KEY} characters or more. "
            "Make one with: openssl rand -base64 32"
        )
    return Vault(*keys)


def unwrap(wrapped: bytes, master: Vault, of: str = "database") -> list[str]:
    try:
        keys: list[str] = master.unseal(wrapped)
    except InvalidToken:
        raise SetupError(
            f"This {of} was written under another master key. Put that one in RUMBO_SECRET_KEY, "
            "or in master.key in the data folder."
        ) from None
    return keys


async def store_keys(db: Connection, keys: list[str], master: Vault) -> None:
    await db.execute(
        "INSERT INTO keyring VALUES (true, $1) ON CONFLICT (only_one) DO UPDATE SET wrapped = $1",
        master.seal(keys),
    )


async def open_vault(db: Connection, access: Access, master: Vault) -> Vault:
    """The first process to use a database makes its key."""
    read = "SELECT wrapped FROM keyring"
    try:
        wrapped = await db.fetchval(read)
    except asyncpg.UndefinedTableError:
        # Imported here, as it is large and workers seldom need it.
        from rumbo.db.migrate import migrate

        await migrate(access)
        wrapped = None
    if wrapped is None:
        first = master.seal([new_key()])
        await db.execute("INSERT INTO keyring VALUES (true, $1) ON CONFLICT DO NOTHING", first)
        wrapped = await db.fetchval(read)
    return Vault(*unwrap(wrapped, master))
