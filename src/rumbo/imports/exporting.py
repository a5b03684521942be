"""Subscribers as CSV that a spreadsheet opens safely, and that an import reads back."""

import csv
import io
from collections.abc import AsyncIterator, Iterable
from copy import deepcopy
from uuid import UUID

from rumbo.audience.audiences import next_members
from rumbo.audience.subscribers import load_subscribers
from rumbo.consent.opt_outs import read_opt_outs
from rumbo.db.runtime import Runtime
from rumbo.engine.model import Json
from rumbo.imports.cells import write_cell
from rumbo.imports.columns import ATTRIBUTE
from rumbo.imports.files import MAX_COLUMNS

_FIELDS = ("external_id", "email", "phone", "name", "timezone", "locale")
_PAGE = 2_000
_NAMES_PAGE = 20_000
_MOST_ATTRIBUTES = MAX_COLUMNS - 10


async def export_csv(runtime: Runtime, project_id: UUID, cursor: Json) -> AsyncIterator[str]:
    """Each page has a transaction of its own, so a slow download holds nothing up."""
    names, has_more = await _attribute_names(runtime, project_id, deepcopy(cursor))
    header = [*_FIELDS, "tags", "unsubscribed", *(ATTRIBUTE + name for name in names)]
    # Without the mark, Excel takes UTF-8 for a Windows encoding.
    yield "\ufeff" + _lines([header + ["other_attributes"] * has_more])
    while not cursor["done"]:
        async with runtime.transaction(project_id, by_index=True) as tx:
            ids = await next_members(tx, cursor, _PAGE)
            subscribers, opt_outs = await load_subscribers(tx, ids), await read_opt_outs(tx, ids)
        rows = []
        for id, one in sorted(subscribers.items()):
            left = (f"{channel}:{topic}" if topic else channel for channel, topic in opt_outs[id])
            row = [one[name] for name in _FIELDS]
            row += [", ".join(one["tags"]), ", ".join(sorted(left))]
            row += [one["attributes"].pop(name, None) for name in names]
            rows.append(row + [one["attributes"] or None] * has_more)
        yield _lines(rows)


async def _attribute_names(
    runtime: Runtime, project_id: UUID, cursor: Json
) -> tuple[list[str], bool]:
    """Those that get a column, and whether there are others."""
    names: set[str] = set()
    while not cursor["done"] and len(names) <= _MOST_ATTRIBUTES:
        async with runtime.transaction(project_id, by_index=True) as tx:
            rows = await tx.fetch(
                "SELECT DISTINCT jsonb_object_keys(attributes) FROM subscribers WHERE id = ANY($1)",
                await next_members(tx, cursor, _NAMES_PAGE),
            )
        names.update(name for (name,) in rows)
    return sorted(names)[:_MOST_ATTRIBUTES], len(names) > _MOST_ATTRIBUTES


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # All in quotes, or a spreadsheet that splits at semicolons could find a formula inside a cell.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(write_cell, row) for row in rows)
    return text.getvalue()
