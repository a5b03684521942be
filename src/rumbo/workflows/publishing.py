"""Saving drafts, and freezing one as a version."""

import orjson

from rumbo.db.runtime import Row, Tx
from rumbo.engine.checks import check_program
from rumbo.engine.document import Problem
from rumbo.engine.model import Json
from rumbo.engine.program import compile_document
from rumbo.errors import Conflict, Invalid, TooLarge
from rumbo.hooks import Hook
from rumbo.web.bodies import check_storable
from rumbo.workflows.versions import Version, load_version, load_world

MAX_DOCUMENT_BYTES = 2_000_000
MAX_DOCUMENT_VALUES = 50_000

workflow_changed: Hook[[Tx, Row, Row], None] = Hook()
"""Gets the workflow's row before and after it was published, or switched on or off."""


async def find_workflow(tx: Tx, key: str, lock: bool = False) -> Row:
    """Those with a key in brackets are Rumbo's own, and cannot be locked to be changed."""
    if lock and key.startswith("("):
        raise Conflict("This workflow is Rumbo's own: it carries sends or a broadcast.")
    query = "SELECT * FROM workflows WHERE project_id = current_project() AND key = $1"
    return await tx.one(f"workflow '{key}'", query + " FOR NO KEY UPDATE" * lock, key)


async def latest_version(tx: Tx, workflow: Row) -> Version:
    if workflow["version_id"] is None:
        raise Conflict(f"The workflow '{workflow['key']}' has not been published yet.")
    return await load_version(tx, workflow["version_id"])


async def find_problems(tx: Tx, document: Json) -> list[Problem]:
    if len(orjson.dumps(document)) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"A workflow may take at most {MAX_DOCUMENT_BYTES:,} bytes.")
    if check_storable(document) > MAX_DOCUMENT_VALUES:
        raise TooLarge(f"A workflow may hold at most {MAX_DOCUMENT_VALUES:,} values.")
    program, problems = compile_document(document)
    if program:
        problems += check_program(program, await load_world(tx, program))
    return problems


async def save_draft(tx: Tx, key: str, document: Json, revision: int | None = None) -> Row:
    """With `revision`, it saves only over that one; 0 stands for a workflow that is new."""
    saved = await tx.fetchrow(
        """
        INSERT INTO workflows AS w (key, draft, created_at, updated_at, saved_by)
        VALUES ($1, $2, $3, $3, $5)
        ON CONFLICT (project_id, key)
        DO UPDATE SET draft = $2, revision = w.revision + 1, updated_at = $3, saved_by = $5
        WHERE w.revision = coalesce($4, w.revision)
        RETURNING *
        """,
        *(key, document, tx.now, revision, tx.actor.as_json()),
    )
    if saved is None:
        raise Conflict("Someone else has changed this workflow since you loaded it.")
    return saved


async def freeze_draft(tx: Tx, workflow: Row) -> tuple[Version, list[Problem]]:
    """Makes the next version of a locked workflow, without putting it in force."""
    problems = await find_problems(tx, workflow["draft"])
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise Invalid.of(errors)
    version_id = await tx.fetchval(
        """
        INSERT INTO workflow_versions (workflow_id, number, document, published_by, published_at)
        SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4
        FROM workflow_versions WHERE workflow_id = $1
        RETURNING id
        """,
        *(workflow["id"], {"format": 1} | workflow["draft"], tx.actor.as_json(), tx.now),
    )
    return await load_version(tx, version_id), problems


async def publish(tx: Tx, key: str, revision: int | None = None) -> tuple[Version, list[Problem]]:
    """The new version and its warnings. Runs that have begun stay on theirs."""
    before = await find_workflow(tx, key, lock=True)
    if revision not in (None, before["revision"]):
        raise Conflict("Someone else has changed this workflow since you loaded it.")
    version, problems = await freeze_draft(tx, before)
    trigger = version.program.trigger
    [after] = await tx.fetch(
        "UPDATE workflows SET version_id = $2, trigger_type = $3, listens_to = $4, updated_at = $5"
        " WHERE id = $1 RETURNING *",
        *(before["id"], version.id, trigger.trigger_type, trigger.listens_to(), tx.now),
    )
    await workflow_changed(tx, before, after)
    return version, problems


async def set_enabled(tx: Tx, key: str, enabled: bool) -> None:
    """While it is off its trigger starts nothing. Runs that have begun go on."""
    before = await find_workflow(tx, key, lock=True)
    [after] = await tx.fetch(
        "UPDATE workflows SET enabled = $2 WHERE id = $1 RETURNING *", before["id"], enabled
    )
    if before["version_id"] and before["enabled"] != enabled:
        await workflow_changed(tx, before, after)
