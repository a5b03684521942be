from datetime import datetime
from typing import Annotated, Any

from fastapi import Path, Query

from rumbo.db.runtime import Tx
from rumbo.engine.emails import TemplateDocument
from rumbo.engine.model import Key
from rumbo.engine.project import Actor
from rumbo.templates import saving
from rumbo.web.access import requires
from rumbo.web.paging import Answer, Page, Paging
from rumbo.web.permissions import permission
from rumbo.web.routing import api_router

router = api_router("Templates")

Reading = Annotated[Tx, requires(permission("templates:read", "See email templates", "viewer"))]
Writing = Annotated[
    Tx, requires(permission("templates:write", "Change email templates and send tests", "editor"))
]
Latest = Annotated[
    int | None,
    Query(ge=0, lt=2**31, description="Answer 409 unless this is the latest version (0: new)."),
]


class TemplateSummary(Answer):
    key: str
    name: str
    is_layout: bool
    layout: str | None
    locales: list[str]
    version: int
    updated_at: datetime


class TemplateDetail(TemplateSummary):
    document: dict[str, Any]
    """As PUT takes it."""
    used_by: list[str]
    """The keys of the published workflows that send it, or of the templates inside a layout."""


class SavedTemplate(TemplateDetail):
    warnings: list[str]


class TemplateVersionSummary(Answer):
    version: int
    saved_by: Actor
    saved_at: datetime


class TemplateVersion(TemplateVersionSummary):
    document: dict[str, Any]


@router.get("/templates")
async def list_templates(
    tx: Reading, paging: Paging, is_layout: bool | None = None, search: str | None = None
) -> Page[TemplateSummary]:
    filters = {
        "t.is_layout = {0}": is_layout,
        "strpos(lower(t.name || ' ' || t.key), lower({0})) > 0": search,
    }
    rows, cursor = await paging.fetch(tx, saving.SELECT.format(more=""), filters, "t")
    return Page(items=[TemplateSummary(**row) for row in rows], next=cursor)


@router.get("/templates/{key}")
async def get_template(tx: Reading, key: str) -> TemplateDetail:
    template = await saving.find_template(tx, key)
    if template["is_layout"]:
        return TemplateDetail(**template, used_by=await saving.templates_inside(tx, key))
    return TemplateDetail(**template, used_by=list(await saving.workflows_sending(tx, [key])))


@router.put("/templates/{key}")
async def save_template(
    tx: Writing, key: Key, document: TemplateDocument, version: Latest = None
) -> SavedTemplate:
    """A change makes the next version, which every email queued from now on uses."""
    warnings = await saving.save_template(tx, key, document, version)
    return SavedTemplate(**vars(await get_template(tx, key)), warnings=warnings)


@router.delete("/templates/{key}", status_code=204)
async def delete_template(tx: Writing, key: str) -> None:
    """Only one that nothing uses. What was sent with it stays readable."""
    await saving.delete_template(tx, key)


@router.get("/templates/{key}/versions")
async def list_template_versions(
    tx: Reading, key: str, paging: Paging
) -> Page[TemplateVersionSummary]:
    await saving.find_template(tx, key)
    select = "SELECT id, number AS version, saved_by, saved_at FROM template_versions v"
    rows, cursor = await paging.fetch(tx, select, {"v.key = {0}": key}, "v")
    return Page(items=[TemplateVersionSummary(**row) for row in rows], next=cursor)


@router.get("/templates/{key}/versions/{version}")
async def get_template_version(
    tx: Reading, key: str, version: Annotated[int, Path(ge=1, lt=2**31)]
) -> TemplateVersion:
    """To restore it, PUT its document."""
    row = await tx.one(
        f"version {version} of the template '{key}'",
        "SELECT *, number AS version FROM template_versions"
        " WHERE project_id = current_project() AND key = $1 AND number = $2",
        *(key, version),
    )
    return TemplateVersion(**row)
