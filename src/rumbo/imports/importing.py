"""An import's life: stored as a draft, started, and done a batch at a time."""

from collections.abc import Sequence

from rumbo.audience.audiences import last_subscriber
from rumbo.audience.phones import country_of
from rumbo.audience.subscribers import find_subscribers, save_subscribers
from rumbo.audience.trust import mark_known
from rumbo.consent.opt_outs import Choice, set_consent
from rumbo.db.runtime import Row, Runtime, Tx
from rumbo.engine.model import Json
from rumbo.errors import Conflict, Invalid
from rumbo.imports.cells import local_format
from rumbo.imports.columns import ATTRIBUTE, complete_mapping, mapping_problem
from rumbo.imports.files import Record
from rumbo.imports.matching import match
from rumbo.imports.rows import Person, read_people
from rumbo.imports.uploads import ImportOptions, Upload, unpack
from rumbo.work.chores import chore, start_chore
from rumbo.work.sweep import every

_ROWS_INSPECTED = 200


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
    return unpack(batch)[:_ROWS_INSPECTED] if batch else []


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
    people = read_people(await first_records(tx, import_id), options.mapping, options.country)
    warnings = {
        column: f"{column}: {advice}"
        for column, target in options.mapping.items()
        for person in (people if target and target.startswith(ATTRIBUTE) else ())
        if (advice := local_format(person.attributes.get(str(target).removeprefix(ATTRIBUTE), "")))
    }
    await tx.execute(
        "UPDATE imports SET options = $2, warnings = $3 WHERE id = $1",
        *(import_id, options.model_dump(), list(warnings.values())),
    )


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


@chore("import")
async def _import_batch(tx: Tx, state: Json) -> bool:
    # Two imports at once could each create the person whom the other is looking for.
    await tx.execute(
        "SELECT pg_advisory_xact_lock('imports'::regclass::int, $1)", tx.project.id.int % 2**31
    )
    stored = await tx.fetchval(
        "SELECT options FROM imports WHERE id = $1 AND status = 'running' FOR NO KEY UPDATE",
        state["import"],
    )
    if stored is None:
        return True
    batch = await tx.fetchval(
        "DELETE FROM import_batches WHERE import_id = $1 AND position = $2 RETURNING rows",
        *(state["import"], state["position"]),
    )
    state["position"] += 1
    options = ImportOptions.model_validate(stored)
    people = read_people(unpack(batch) if batch else [], options.mapping, options.country)
    created = await _save(tx, people, options)
    refused = [(person.row, person.problem) for person in people if person.problem]
    await tx.write(
        "INSERT INTO import_errors (id, message, import_id)"
        " SELECT *, $3 FROM unnest($1::int[], $2::text[])",
        refused,
        state["import"],
    )
    status = await tx.fetchval(
        """
        UPDATE imports
        SET created = created + $2, updated = updated + $3 - $2 - $4, refused = refused + $4,
            opted_out = opted_out + $5,
            status = CASE WHEN created + updated + refused + $3 < total THEN status
                          ELSE 'completed' END
        WHERE id = $1 RETURNING status
        """,
        *(state["import"], created, len(people), len(refused)),
        sum(1 for person in people if person.opt_outs and not person.problem),
    )
    return bool(status == "completed")


async def _save(tx: Tx, people: Sequence[Person], options: ImportOptions) -> int:
    """Returns how many subscribers are new."""
    tx.quiet = not options.start_workflows
    for person in people if options.tags or options.unsubscribe else ():
        person.tags += tuple(options.tags)
        person.opt_outs += ((None, None),) * options.unsubscribe
    rows = list(zip(people, await match(tx, people), strict=True))
    last_before = await last_subscriber(tx)
    ids = await save_subscribers(
        tx, [(found[0], person.applied_to) for person, found in rows if not person.problem]
    )
    saved = set(ids.values())
    await mark_known(tx, [id for id in saved if id <= last_before])
    # A row that is refused for something else has still said no.
    leaving = [(name, person) for person, found in rows if person.opt_outs for name in found]
    if unsaved := {name for name, _ in leaving if name not in ids}:
        ids |= await find_subscribers(tx, unsaved)
    choices = [
        Choice(ids[name], channel, topic)
        for name, person in leaving
        if name in ids
        for channel, topic in person.opt_outs
    ]
    await set_consent(tx, choices, source="import")
    return sum(id > last_before for id in saved)


@every(60)
async def _forget_abandoned_drafts(runtime: Runtime) -> None:
    """They hold people's data, which an erasure would not find."""
    async with runtime.across_projects() as db:
        await db.execute("""
            WITH abandoned AS (
                DELETE FROM imports WHERE status = 'draft' AND id IN (
                    SELECT import_id FROM import_batches
                    WHERE uploaded_at < now() - interval '1 day'
                )
                RETURNING id
            )
            DELETE FROM import_batches WHERE import_id IN (SELECT id FROM abandoned)
        """)
