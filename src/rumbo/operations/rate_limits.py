"""Requests per second, counted in each server's memory so that a request costs no query."""

import math
import time
from collections.abc import Hashable

from cachetools import LRUCache
from starlette.requests import Request

from rumbo.db.runtime import Tx
from rumbo.errors import TooMany
from rumbo.web.callers import authorized

_BURST_SECONDS = 10


class Allowances:
    def __init__(self) -> None:
        self._spent_until: LRUCache[Hashable, float] = LRUCache(maxsize=100_000)

    def spend(self, who: Hashable, per_second: float, now: float) -> None:
        until = max(self._spent_until.get(who, now), now)
        if (wait := until - now - _BURST_SECONDS) >= 0:
            raise TooMany(
                f"This project may make {per_second:,g} requests a second. "
                "Wait for Retry-After, or send batches.",
                math.floor(wait) + 1,
            )
        self._spent_until[who] = until + 1 / per_second


@authorized.listen
async def _limit(request: Request, tx: Tx) -> None:
    """Counted apart, visitors with the public key cannot lock out the server or the console."""
    caller = request.state.caller
    who = (tx.project.id, caller.actor.type, caller.public)
    tx.runtime.shared(Allowances).spend(who, tx.runtime.settings.rate_limit, time.monotonic())
