"""An import before it runs: stored, corrected, and started or dropped."""

import asyncio

from rumbo.audience.phones import country_of
from rumbo.db.runtime import Row, Tx
from rumbo.errors import Conflict, Invalid
from rumbo.imports.columns import ATTRIBUTE, check_column, complete_mapping, mapping_problem
from rumbo.imports.files import Record
from rumbo.imports.formats import guess_format
from rumbo.imports.options import ImportOptions
from rumbo.imports.rows import values_in
from rumbo.imports.uploads import Upload, unpack
from rumbo.work.chores import start_chore


async def store_draft(tx: Tx, upload: Upload) -> int:
    import_id: int = await tx.fetchval(
        "INSERT INTO imports (file_name, columns, options, total, created_at)"
        " VALUES ($1, $2, '{}', $3, $4) RETURNING id",
        *(upload.file_name, upload.columns, upload.total, tx.now),
    )
    for position, batch in enumerate(upload.batches()):
        await tx.execute(
            "INSERT INTO import_batches (import_id, position, rows) VALUES ($1, $2, $3)",
            *(import_id, position, batch),
        )
    await set_options(tx, import_id, upload.options)
    return import_id


async def first_records(tx: Tx, import_id: int) -> list[Record]:
    query = "SELECT rows FROM import_batches WHERE import_id = $1 AND position = 0"
    batch = await tx.fetchval(query, import_id)
    return unpack(batch) if batch else []


async def _lock_draft(tx: Tx, import_id: int) -> Row:
    query = "SELECT * FROM imports WHERE id = $1 FOR NO KEY UPDATE"
    draft = await tx.one("such import", query, import_id)
    if draft["status"] != "draft":
        raise Conflict(f"This import is no longer a draft: it is {draft['status']}.")
    return draft


async def set_options(tx: Tx, import_id: int, given: ImportOptions) -> None:
    """Changes only those that are given."""
    draft = await _lock_draft(tx, import_id)
    changes = given.model_dump(include=given.model_fields_set & set(ImportOptions.model_fields))
    options = ImportOptions.model_validate(draft["options"] | changes)
    corrections = draft["options"].get("mapping", {}) | given.mapping
    options.mapping = complete_mapping(draft["columns"], corrections)
    options.country = options.country or country_of(tx.project)
    for column in given.formats:
        check_column(draft["columns"], column, f"formats.{column}")
    options.formats = draft["options"].get("formats", {}) | given.formats
    warnings = await asyncio.to_thread(
        _complete_formats, options, await first_records(tx, import_id)
    )
    await tx.execute(
        "UPDATE imports SET options = $2, warnings = $3 WHERE id = $1",
        *(import_id, options.model_dump(), warnings),
    )


def _complete_formats(options: ImportOptions, records: list[Record]) -> list[str]:
    """Returns a warning for each column of dates or numbers that is left as text."""
    warnings = []
    for position, (column, target) in enumerate(options.mapping.items()):
        if target and target.startswith(ATTRIBUTE):
            guess, warning = guess_format(values_in(records, position))
            if guess and options.formats.setdefault(column, guess) == "text" and warning:
                warnings.append(f"{column}: {warning}")
    return warnings


async def start_import(tx: Tx, import_id: int) -> None:
    draft = await _lock_draft(tx, import_id)
    if problem := mapping_problem(draft["options"]["mapping"]):
        raise Invalid.at("mapping", problem)
    chore_id = await start_chore(tx, "import", {"import": import_id, "position": 0})
    await tx.execute(
        "UPDATE imports SET status = 'running', chore_id = $2 WHERE id = $1", import_id, chore_id
    )


async def cancel_import(tx: Tx, import_id: int) -> None:
    """The rows that are in already stay."""
    if not await tx.fetchval(
        "UPDATE imports SET status = 'failed', error = $2"
        " WHERE id = $1 AND status IN ('draft', 'running') RETURNING true",
        *(import_id, f"Cancelled by {tx.actor.name}."),
    ):
        raise Conflict("This import has ended.")
    await tx.execute("DELETE FROM import_batches WHERE import_id = $1", import_id)
