"""Paging back through a list that merges several tables by time."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple

from fastapi import Depends, Query

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
# Both are within the years that a datetime can hold.
_EARLIEST, _LATEST = -6 * 10**16, 10**17


class Position(NamedTuple):
    """Entries can share an instant, so their table's rank and their id settle the order."""

    at: datetime
    rank: int
    id: int

    @property
    def cursor(self) -> str:
        return f"{(self.at - _EPOCH) // _MICROSECOND}_{self.rank}_{self.id}"


async def _position(
    cursor: Annotated[str | None, Query(pattern=r"^-?[0-9]{1,17}_[0-9]{1,2}_[0-9]{1,18}$")] = None,
) -> Position:
    microseconds, rank, id = map(int, cursor.split("_")) if cursor else (_LATEST, 0, 0)
    return Position(_EPOCH + max(microseconds, _EARLIEST) * _MICROSECOND, rank, id)


Before = Annotated[Position, Depends(_position)]
