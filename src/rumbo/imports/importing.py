"""Doing an import, a batch of rows at a time, and dropping the rows that never will be done."""

from collections.abc import Sequence

from rumbo.audience.audiences import last_subscriber
from rumbo.audience.subscribers import find_subscribers, save_subscribers
from rumbo.audience.trust import mark_known
from rumbo.consent.opt_outs import Choice, set_consent
from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.model import Json
from rumbo.imports.matching import match
from rumbo.imports.options import ImportOptions
from rumbo.imports.rows import Person, read_people
from rumbo.imports.uploads import unpack
from rumbo.work.chores import chore
from rumbo.work.sweep import every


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
    people = read_people(unpack(batch) if batch else [], options)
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
async def _forget_abandoned_rows(runtime: Runtime) -> None:
    """Those of old drafts and failed imports are people's data, which an erasure would not find."""
    async with runtime.across_projects() as db:
        await db.execute("""
            WITH old AS (
                SELECT i.id, i.status, c.error
                FROM imports i LEFT JOIN chores c ON c.id = i.chore_id
                WHERE i.id IN (
                    SELECT import_id FROM import_batches
                    WHERE uploaded_at < now() - interval '1 day'
                )
            ), drafts AS (
                DELETE FROM imports WHERE status = 'draft' AND id IN (SELECT id FROM old)
                RETURNING id
            ), failed AS (
                UPDATE imports i SET status = 'failed', error = old.error FROM old
                WHERE i.id = old.id AND old.error IS NOT NULL RETURNING i.id
            )
            DELETE FROM import_batches
            WHERE import_id IN (SELECT id FROM drafts UNION SELECT id FROM failed)
        """)
