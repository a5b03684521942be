"""Counting attempts in the database, so that the limits hold across servers and restarts."""

from collections.abc import Mapping
from datetime import timedelta

from rumbo.db.runtime import Runtime
from rumbo.errors import TooMany

WINDOW = timedelta(minutes=15)


async def spend_attempt(runtime: Runtime, limits: Mapping[str, int]) -> None:
    """Counts before the work is done, so that attempts made at once cannot all slip through.

    It stops at the first limit that is reached: list the narrowest first.
    """
    for key, limit in limits.items():
        count = await runtime.pool.fetchval(
            """
            INSERT INTO attempts AS a (key, count, expires_at) VALUES ($1, 1, now() + $2)
            ON CONFLICT (key) DO UPDATE
            SET count = CASE WHEN a.expires_at > now() THEN a.count + 1 ELSE 1 END,
                expires_at = CASE WHEN a.expires_at > now() THEN a.expires_at ELSE now() + $2 END
            RETURNING count
            """,
            *(key, WINDOW),
        )
        if count > limit:
            raise TooMany("Too many attempts. Try again in 15 minutes.", WINDOW.seconds)


async def refund_attempt(runtime: Runtime, limits: Mapping[str, int]) -> None:
    """Only this one: wiping the count would let one's own password pay for guesses at another."""
    for key in limits:
        await runtime.pool.execute("UPDATE attempts SET count = count - 1 WHERE key = $1", key)
