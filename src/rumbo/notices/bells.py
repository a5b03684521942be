"""The members who are connected to this server, and its one connection that listens for them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rumbo.db.connection import Access, Direct
from rumbo.notices.notices import CHANNEL


class Bell:
    def __init__(self) -> None:
        self.rung = asyncio.Event()
        self.cut_off = False
        """The database has gone away, so changes may have been missed."""


class Bells:
    def __init__(self) -> None:
        self._bells: dict[str, set[Bell]] = defaultdict(set)
        self._db: Direct | None = None
        self._connecting = asyncio.Lock()

    @asynccontextmanager
    async def of(self, member_id: int, access: Access) -> AsyncIterator[Bell]:
        bell, member = Bell(), str(member_id)
        self._bells[member].add(bell)
        try:
            await self._listen(access)
            yield bell
        finally:
            self._bells[member].remove(bell)
            if not self._bells[member]:
                del self._bells[member]
            if not self._bells and self._db:
                self._db.remove_termination_listener(self._cut_off)
                self._db.terminate()

    async def _listen(self, access: Access) -> None:
        async with self._connecting:
            if self._db is None or self._db.is_closed():
                self._db = await access.connect()
                self._db.add_termination_listener(self._cut_off)
                await self._db.add_listener(CHANNEL, self._ring)

    def _ring(self, _db: object, _pid: int, _channel: str, member: object, /) -> None:
        for bell in self._bells.get(str(member), ()):
            bell.rung.set()

    def _cut_off(self, _db: object, /) -> None:
        for bells in self._bells.values():
            for bell in bells:
                bell.cut_off = True
                bell.rung.set()
