"""Ids as the API shows them, and lists that page by them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, WithJsonSchema

from rumbo.db.runtime import Row, Tx

T = TypeVar("T")

# Text to users, who should rely neither on its form nor on its size.
Id = Annotated[
    int,
    Field(ge=0, lt=2**63),
    PlainSerializer(str),
    WithJsonSchema({"type": "string", "examples": ["1042"]}),
]
Limit = Annotated[int, Query(ge=1, le=1_000)]


class Answer(BaseModel):
    """The base of what routes return. Made from a row, it keeps only the fields it declares."""

    model_config = ConfigDict(
        use_attribute_docstrings=True, json_schema_serialization_defaults_required=True
    )


class Page(Answer, Generic[T]):
    items: Sequence[T]
    next: str | None = None
    """Pass this as `cursor` for the next page. It is null on the last."""


@dataclass(frozen=True, slots=True)
class Window:
    limit: int
    cursor: int | None

    async def fetch(
        self,
        tx: Tx,
        select: str,
        filters: Mapping[str, object],
        alias: str,
        newest_first: bool = True,
        order: str = "id",
    ) -> tuple[list[Row], str | None]:
        """A page of the project's rows of `alias`, and the next cursor.

        Each filter is SQL with `{0}` for its value, and applies unless the value is None.
        `order` names a column of unique integers.
        """
        beyond = f"{alias}.{order} {'<' if newest_first else '>'} {{0}}::bigint"
        given = {sql: v for sql, v in {**filters, beyond: self.cursor}.items() if v is not None}
        where = "".join(f" AND {sql.format(f'${n}')}" for n, sql in enumerate(given, start=1))
        # One plan for all values would be bad for a rare status or a huge execution.
        await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
        rows = await tx.fetch(
            f"{select} WHERE {alias}.project_id = current_project() AND {alias}.id > 0{where}"
            f" ORDER BY {alias}.{order} {'DESC' if newest_first else ''} LIMIT {self.limit + 1}",
            *given.values(),
        )
        page = rows[: self.limit]
        return page, str(page[-1][order]) if len(rows) > self.limit else None


async def _window(limit: Limit = 100, cursor: Id | None = None) -> Window:
    return Window(limit, cursor)


Paging = Annotated[Window, Depends(_window)]
