"""Looking into the database from outside, as the superuser."""

import asyncio
import time

import asyncpg

from rumbo.db.runtime import UNAVAILABLE


class Database:
    def __init__(self, url):
        self.url = url
        self._db, self._turn = None, asyncio.Lock()

    async def rows(self, query, *args):
        """Waits for a database that is away."""
        deadline = time.monotonic() + 90
        async with self._turn:
            while True:
                try:
                    self._db = self._db or await asyncpg.connect(self.url)
                    return await self._db.fetch(query, *args)
                except UNAVAILABLE:
                    assert time.monotonic() < deadline, "The database did not come back."
                    self.close()
                    await asyncio.sleep(0.2)

    async def column(self, query, *args):
        return [row[0] for row in await self.rows(query, *args)]

    async def value(self, query, *args):
        return (await self.column(query, *args))[0]

    async def claimed(self):
        """The deliveries that workers hold at this moment."""
        query = "SELECT id FROM deliveries WHERE due_at IS NOT NULL AND lease_id IS NOT NULL"
        return await self.column(query)

    async def all_tried(self, deliveries):
        return await self.value(
            "SELECT NOT EXISTS (SELECT FROM deliveries"
            " WHERE due_at IS NOT NULL AND attempts = 0 AND id = ANY($1))",
            deliveries,
        )

    def close(self):
        if self._db:
            self._db.terminate()
        self._db = None


async def until(condition, what, seconds=100):
    """Looks a few times a second, so that it leaves the machine to Rumbo."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if result := (await result if asyncio.iscoroutine(result) else result):
            return result
        assert time.monotonic() < deadline, f"After {seconds} s, still waiting until {what}."
        await asyncio.sleep(0.2)
