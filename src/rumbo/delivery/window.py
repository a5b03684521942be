"""Bounds the messages that are sent but not yet recorded: those that a crash would repeat."""

import asyncio
from collections import Counter

# Per worker, for receivers that cannot tell a repeat.
WORKER_WINDOW = 50


class Window:
    """A lane takes at most three quarters of what the others leave.

    So one whose provider hangs cannot stop the rest, nor can bulk messages stop urgent ones.
    """

    def __init__(self, size: int = WORKER_WINDOW) -> None:
        self.size = self._free = size
        self._held: Counter[int] = Counter()
        self._freed = asyncio.Event()

    def has_room(self, lane: int) -> bool:
        return self._held[lane] < 3 * self._free

    async def take(self, lane: int) -> None:
        while not self.has_room(lane):
            self._freed.clear()
            await self._freed.wait()
        self._held[lane] += 1
        self._free -= 1

    def give_back(self, lane: int, count: int = 1) -> None:
        self._held -= Counter({lane: count})
        self._free += count
        self._freed.set()
