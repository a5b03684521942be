from datetime import datetime
from typing import Annotated, Any

from fastapi import Body, Path, Query

from rumbo.db.runtime import Row, Tx
from rumbo.engine.document import Problem
from rumbo.engine.model import Key
from rumbo.engine.project import Actor
from rumbo.errors import Conflict, Invalid
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Id, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router
from rumbo.workflows.publishing import (
    find_problems,
    find_workflow,
    publish,
    save_draft,
    set_enabled,
)

router = api_router("Workflows")

Reading = Annotated[Tx, requires(permission("workflows:read", "See workflows", "viewer"))]
Writing = Annotated[Tx, requires(permission("workflows:write", "Edit drafts", "editor"))]
Publishing = Annotated[
    Tx, requires(permission("workflows:publish", "Publish and switch off workflows", "editor"))
]

_EXAMPLE = {
    "name": "Welcome",
    "trigger": {"type": "event", "event": "signed_up"},
    "steps": [
        {
            "id": "greet",
            "actions": [
                {
                    "action_type": "comms.send_email",
                    "config": {"subject": "Hi", "html": "<p>Hi</p>"},
                }
            ],
        }
    ],
}
Draft = Annotated[dict[str, Any], Body(examples=[_EXAMPLE])]
Revision = Annotated[
    int | None,
    Query(ge=0, lt=2**31, description="Answer 409 unless the draft is at this revision (0: new)."),
]


class WorkflowSummary(Answer):
    key: str
    name: str
    enabled: bool
    trigger_type: str | None
    version: int | None
    """The latest published one."""
    has_unpublished_changes: bool
    revision: int
    """Counts the saves of the draft."""
    execution_id: Id | None
    """The execution that takes in the runs which the trigger starts."""
    updated_at: datetime


class Workflow(WorkflowSummary):
    draft: dict[str, Any]
    saved_by: Actor
    """Who last saved the draft."""
    problems: list[Problem]


class Published(Answer):
    version: int
    warnings: list[Problem]


class VersionSummary(Answer):
    version: int
    published_by: Actor
    published_at: datetime


class WorkflowVersion(VersionSummary):
    document: dict[str, Any]


_SUMMARY = """
SELECT w.id, w.key, coalesce(w.draft ->> 'name', w.key) AS name, w.enabled, w.revision,
       coalesce(w.trigger_type, w.draft -> 'trigger' ->> 'type') AS trigger_type,
       w.execution_id, w.updated_at, v.number AS version,
       w.draft::jsonb - 'format' IS DISTINCT FROM v.document::jsonb - 'format'
         AS has_unpublished_changes
FROM workflows w LEFT JOIN workflow_versions v ON v.id = w.version_id
"""


async def _describe(tx: Tx, workflow: Row) -> Workflow:
    [summary] = await tx.fetch(f"{_SUMMARY} WHERE w.id = $1", workflow["id"])
    draft = workflow["draft"]
    problems = await find_problems(tx, draft)
    return Workflow(**summary, draft=draft, saved_by=workflow["saved_by"], problems=problems)


@router.get("/workflows")
async def list_workflows(tx: Reading, paging: Paging) -> Page[WorkflowSummary]:
    rows, cursor = await paging.fetch(tx, _SUMMARY, {"w.key NOT LIKE {0}": "(%"}, "w")
    return Page(items=[WorkflowSummary(**row) for row in rows], next=cursor)


@router.get("/workflows/{key}")
async def get_workflow(tx: Reading, key: str) -> Workflow:
    return await _describe(tx, await find_workflow(tx, key))


@router.put("/workflows/{key}")
async def save_workflow(tx: Writing, key: Key, draft: Draft, revision: Revision = None) -> Workflow:
    """Saves the document as the draft, finished or not, and lists its problems."""
    if key.startswith(("action-presets", "action-schemas", "trigger-presets", "trigger-schemas")):
        raise Invalid.at("key", "This name is reserved.")
    return await _describe(tx, await save_draft(tx, key, draft, revision))


@router.delete("/workflows/{key}", status_code=204)
async def delete_workflow(tx: Writing, key: str) -> None:
    """Only a draft that was never published: runs and messages refer to the others."""
    workflow = await find_workflow(tx, key, lock=True)
    if workflow["version_id"] is not None:
        raise Conflict("A published workflow keeps its history. Switch it off instead.")
    await tx.execute("DELETE FROM workflows WHERE id = $1", workflow["id"])


@router.post("/workflows/{key}/publish")
async def publish_workflow(tx: Publishing, key: str, revision: Revision = None) -> Published:
    """Freezes the draft as the next version, or answers 422 with all of its errors."""
    version, warnings = await publish(tx, key, revision)
    return Published(version=version.number, warnings=warnings)


@router.post("/workflows/{key}/disable")
async def disable_workflow(tx: Publishing, key: str) -> Workflow:
    """Its trigger starts nothing more. Runs that have begun go on."""
    await set_enabled(tx, key, False)
    return await get_workflow(tx, key)


@router.post("/workflows/{key}/enable")
async def enable_workflow(tx: Publishing, key: str) -> Workflow:
    await set_enabled(tx, key, True)
    return await get_workflow(tx, key)


@router.get("/workflows/{key}/versions")
async def list_versions(tx: Reading, key: str, paging: Paging) -> Page[VersionSummary]:
    select = "SELECT id, number AS version, published_by, published_at FROM workflow_versions v"
    workflow = await find_workflow(tx, key)
    rows, cursor = await paging.fetch(tx, select, {"v.workflow_id = {0}": workflow["id"]}, "v")
    return Page(items=[VersionSummary(**row) for row in rows], next=cursor)


@router.get("/workflows/{key}/versions/{version}")
async def get_version(
    tx: Reading, key: str, version: Annotated[int, Path(ge=1, lt=2**31)]
) -> WorkflowVersion:
    row = await tx.one(
        f"version {version}",
        "SELECT *, number AS version FROM workflow_versions WHERE workflow_id = $1 AND number = $2",
        *((await find_workflow(tx, key))["id"], version),
    )
    return WorkflowVersion(**row)
