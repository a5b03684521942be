"""Changing the master key."""

from contextlib import suppress
from pathlib import Path

from cryptography.fernet import InvalidToken

from rumbo.db.connection import Direct
from rumbo.db.keyring import master_key, new_key, store_keys, unwrap
from rumbo.errors import SetupError
from rumbo.operations.files import replacing
from rumbo.operations.sessions import (
    direct_access,
    insist_on_being_alone,
    insist_on_data,
    seeing_all,
)
from rumbo.settings import Settings
from rumbo.vault import Vault

_SEALED_COLUMNS = """
SELECT table_name, column_name FROM information_schema.columns
WHERE table_schema = current_schema() AND data_type = 'bytea' AND column_name LIKE 'sealed%'
"""
# Connectors stay, and show as broken until their secrets are entered again.
_FORGET_SECRETS = """
DELETE FROM signing_secrets; DELETE FROM inbound_addresses; DELETE FROM idempotency_keys;
UPDATE tasks SET sealed_callback = NULL, callback_url = NULL WHERE sealed_callback IS NOT NULL
"""


async def rotate(settings: Settings, generated: Path | None, leaked: bool) -> None:
    """To the first of the configured keys or, if the key is the file `generated`, to a new one."""
    assert settings.secret_key
    configured, master = settings.secret_key.get_secret_value(), master_key(settings)
    if not generated and "," not in configured:
        raise SetupError("Set RUMBO_SECRET_KEY to the new key, a comma and the old key.")
    async with seeing_all(await direct_access(settings)) as db:
        await insist_on_data(db)
        if generated or leaked:
            await insist_on_being_alone(db, "it would go on with the old key")
        async with db.transaction():
            keys = unwrap(await db.fetchval("SELECT wrapped FROM keyring FOR UPDATE"), master)
            if generated:
                # With both in the file, a crash at any point leaves one that works.
                master = Vault(new := new_key())
                _write(generated, f"{new},{configured}")
            if leaked:
                keys = [new_key(), *keys]
                await _seal_again(db, Vault(*keys))
            await store_keys(db, keys, master)
    if generated:
        _write(generated, new)


async def start_afresh(settings: Settings) -> None:
    """For when the master key is lost, and with it everything that was encrypted."""
    master = master_key(settings)
    async with seeing_all(await direct_access(settings)) as db, db.transaction():
        await insist_on_data(db)
        await insist_on_being_alone(db, "it would go on with the old key")
        try:
            unwrap(await db.fetchval("SELECT wrapped FROM keyring FOR UPDATE"), master)
        except SetupError:
            await db.execute(_FORGET_SECRETS)
            await store_keys(db, [new_key()], master)
        else:
            raise SetupError("The master key is not lost: this one opens the database.")


def _write(file: Path, keys: str) -> None:
    with replacing(file) as draft:
        draft.write(f"{keys}\n".encode())


async def _seal_again(db: Direct, vault: Vault) -> None:
    for table, column in await db.fetch(_SEALED_COLUMNS):
        rows = await db.fetch(f"SELECT ctid, {column} FROM {table} WHERE {column} IS NOT NULL")
        resealed = []
        for place, sealed in rows:
            # What a lost key sealed stays as it is.
            with suppress(InvalidToken):
                resealed.append((place, vault.seal(vault.unseal(sealed))))
        await db.executemany(f"UPDATE {table} SET {column} = $2 WHERE ctid = $1", resealed)
