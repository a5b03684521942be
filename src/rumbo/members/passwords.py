"""Passwords belong to memberships, so a project's links can only ever open that project.

A project's administrators can copy its links and read its mail. If a link set the password of an
account that spans projects, they could take over the others. Instead an address has one salt, and
a password opens each membership whose hash it matches: one sign-in, and one hash to compute.
"""

import asyncio
import secrets
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated

from pwdlib.hashers.argon2 import Argon2Hasher
from pydantic import Field

from rumbo.db.runtime import Runtime
from rumbo.members.sessions import Account
from rumbo.members.throttle import spend_attempt

Password = Annotated[str, Field(max_length=1_000, json_schema_extra={"writeOnly": True})]
NewPassword = Annotated[Password, Field(min_length=10)]

# OWASP's parameters. They are fixed, as stored hashes are found by comparing.
_ARGON2 = Argon2Hasher(time_cost=2, memory_cost=19_456, parallelism=1)
# Few threads bound the memory and the cores that a flood of sign-ins can take.
_HASHING = ThreadPoolExecutor(2, "argon2")


def guess_limits(email: str, client: str) -> dict[str, int]:
    """One client is stopped long before it can lock the address's owner out."""
    return {f"guess {email} {client}": 10, f"guess {email}": 50}


async def account_for(
    runtime: Runtime, email: str, password: str, client: str, new: bool = False
) -> Account:
    """What the password would open. Choosing a `new` one is a guess too, and counts as one."""
    await spend_attempt(runtime, guess_limits(email, client))
    salt = secrets.token_bytes(16)
    if new:
        await runtime.pool.execute(
            "INSERT INTO password_salts VALUES ($1, $2) ON CONFLICT DO NOTHING", email, salt
        )
    # An unknown address costs the same time as a known one.
    stored = await runtime.pool.fetchval("SELECT salt FROM password_salts WHERE email = $1", email)
    # Keyboards differ in how they compose an accented letter.
    hashing = partial(_ARGON2.hash, unicodedata.normalize("NFKC", password), salt=stored or salt)
    return Account(email, await asyncio.get_running_loop().run_in_executor(_HASHING, hashing))


def has_password(account: Account) -> bool:
    """The demo's owner has none, and signs in by a link."""
    return _ARGON2.identify(account.password_hash)
