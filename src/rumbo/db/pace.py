"""Spacing out a busy lane's wake-ups, so that workers find batches that are worth the trip."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable

from cachetools import TTLCache

# A lane is busy once it has been woken more often than this allows.
_SECONDS_EACH = 0.025
_BURST_SECONDS = 4 * _SECONDS_EACH
_DELAY_SECONDS = 0.05


class Pace:
    def __init__(self, wake: Callable[[list[int]], Awaitable[None]]) -> None:
        self._wake_now = wake
        self._booked_until: TTLCache[int, float, float] = TTLCache(maxsize=10_000, ttl=1)
        self._put_off: set[int] = set()
        self._catching_up: asyncio.Task[None] | None = None

    async def wake(self, lanes: Iterable[int]) -> None:
        """At once, or a moment later for a lane that is busy."""
        now, calm = time.monotonic(), []
        for lane in set(lanes) - self._put_off:
            booked = max(self._booked_until.get(lane, now), now)
            if booked - now < _BURST_SECONDS:
                self._booked_until[lane] = booked + _SECONDS_EACH
                calm.append(lane)
            else:
                self._put_off.add(lane)
        if self._put_off and (self._catching_up is None or self._catching_up.done()):
            self._catching_up = asyncio.create_task(self._catch_up())
        if calm:
            await self._wake_now(calm)

    async def _catch_up(self) -> None:
        while self._put_off:
            await asyncio.sleep(_DELAY_SECONDS)
            lanes, self._put_off = list(self._put_off), set()
            still_busy = time.monotonic() + _BURST_SECONDS + _SECONDS_EACH
            self._booked_until.update(dict.fromkeys(lanes, still_busy))
            await self._wake_now(lanes)
