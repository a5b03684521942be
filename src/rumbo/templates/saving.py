"""A saved template is live at once, so saving refuses what would break a published workflow."""

import asyncio
from collections.abc import Collection

import orjson

from rumbo.db.runtime import Row, Tx
from rumbo.engine.checks import check_program
from rumbo.engine.emails import TemplateDocument, compile_email
from rumbo.engine.program import Program
from rumbo.errors import Conflict, Fault, Invalid, TooLarge
from rumbo.templates.versions import layout_of, load_templates
from rumbo.templates.warnings import warnings_about
from rumbo.workflows.versions import load_version, load_world

MAX_DOCUMENT_BYTES = 2_000_000

SELECT = """
SELECT t.id, t.key, t.name, t.is_layout, t.layout, t.locales,
       v.number AS version, v.saved_at AS updated_at{more}
FROM templates t JOIN template_versions v ON v.id = t.version_id
"""
_ONE = SELECT.format(more=", v.document") + "WHERE t.project_id = current_project() AND t.key = $1"


async def find_template(tx: Tx, key: str) -> Row:
    return await tx.one(f"template '{key}'", _ONE, key)


async def templates_inside(tx: Tx, layout: str) -> list[str]:
    rows = await tx.fetch(
        "SELECT key FROM templates WHERE project_id = current_project() AND layout = $1 ORDER BY 1",
        layout,
    )
    return [key for (key,) in rows]


async def workflows_sending(tx: Tx, keys: Collection[str]) -> dict[str, Program]:
    """The latest published versions that name any of these templates, by workflow."""
    rows = await tx.fetch(
        """
        SELECT w.key, w.version_id FROM workflows w JOIN workflow_versions v ON v.id = w.version_id
        WHERE w.project_id = current_project() AND strpos(v.document::text, '"template"') > 0
        ORDER BY w.key
        """
    )
    programs = {key: (await load_version(tx, version_id)).program for key, version_id in rows}
    return {
        key: program
        for key, program in programs.items()
        if not program.references.get("template", set()).isdisjoint(keys)
    }


async def _take_turns(tx: Tx) -> None:
    """A template and its layout are checked against each other."""
    await tx.execute("SELECT pg_advisory_xact_lock(hashtext('templates ' || current_project()))")


async def save_template(
    tx: Tx, key: str, document: TemplateDocument, over: int | None = None
) -> list[str]:
    """Returns warnings. With `over`, it saves only over that version; 0 stands for none."""
    stored = document.model_dump(exclude_defaults=True)
    if len(orjson.dumps(stored)) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"A template may take at most {MAX_DOCUMENT_BYTES:,} bytes.")
    await _take_turns(tx)
    before = await tx.fetchrow(_ONE, key)
    if over == 0 and before:
        raise Conflict(f"There is a template '{key}' already.")
    if over not in (None, before["version"] if before else 0):
        raise Conflict("Someone else has changed this template since you loaded it.")
    if before and before["is_layout"] != document.is_layout:
        raise Conflict("A template cannot become a layout, nor a layout a template.")
    layout = await layout_of(tx, document)
    compiled = await asyncio.to_thread(compile_email, key, 0, document, layout)
    if not before or before["document"] != stored:
        affected = await templates_inside(tx, key) if document.is_layout else [key]
        workflows = await workflows_sending(tx, affected)
        known = await _errors_in(tx, workflows)
        await _add_version(tx, key, document, stored)
        if document.is_layout:
            await _check_they_fit(tx, affected)
        if errors := [error for error in await _errors_in(tx, workflows) if error not in known]:
            raise Invalid.of([Fault(path="", message=message) for message in errors])
    return warnings_about(compiled.parts())


async def _add_version(tx: Tx, key: str, document: TemplateDocument, stored: object) -> None:
    await tx.execute(
        """
        WITH version AS (
            INSERT INTO template_versions (key, number, document, saved_by, saved_at)
            SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4
            FROM template_versions WHERE project_id = current_project() AND key = $1
            RETURNING id
        )
        INSERT INTO templates (key, name, is_layout, layout, locales, version_id)
        SELECT $1, $5, $6, $7, $8, id FROM version
        ON CONFLICT (project_id, key) DO UPDATE
        SET name = $5, layout = $7, locales = $8, version_id = excluded.version_id
        """,
        *(key, stored, tx.actor.as_json(), tx.now),
        *(document.name or key, document.is_layout, document.layout, list(document.locales)),
    )


async def _check_they_fit(tx: Tx, keys: list[str]) -> None:
    for key in keys:
        try:
            await load_templates(tx, {key})
        except Invalid as refusal:
            cause = refusal.faults[0].message
            raise Invalid.at("", f"The template '{key}' would no longer fit. {cause}") from None


async def _errors_in(tx: Tx, workflows: dict[str, Program]) -> list[str]:
    return [
        f"The published workflow '{key}' sends this in the step '{problem.step}'. {problem.message}"
        for key, program in workflows.items()
        for problem in check_program(program, await load_world(tx, program))
        if problem.severity == "error" and problem.field == "template"
    ]


async def delete_template(tx: Tx, key: str) -> None:
    await _take_turns(tx)
    template = await find_template(tx, key)
    if users := await templates_inside(tx, key):
        raise Conflict(f"These templates use this layout: {', '.join(users)}.")
    if users := list(await workflows_sending(tx, [key])):
        raise Conflict(f"These published workflows send this template: {', '.join(users)}.")
    await tx.execute("DELETE FROM templates WHERE id = $1", template["id"])
