"""Loading templates. Each version is compiled once, inside its layout's."""

import asyncio
from uuid import UUID

from cachetools import LRUCache

from rumbo.db.runtime import Tx
from rumbo.engine.emails import EmailTemplate, Layout, TemplateDocument, compile_email
from rumbo.errors import Invalid, did_you_mean
from rumbo.workflows.versions import catalog_source

_compiled: LRUCache[tuple[UUID, int, int | None], EmailTemplate] = LRUCache(maxsize=200)


async def _load(tx: Tx, version_id: int) -> tuple[int, TemplateDocument]:
    query = "SELECT number, document FROM template_versions WHERE id = $1"
    number, document = await tx.one("such version", query, version_id)
    return number, TemplateDocument.model_validate(document)


async def layout_of(tx: Tx, document: TemplateDocument) -> Layout | None:
    if document.layout is None:
        return None
    rows = await tx.fetch(
        "SELECT key, version_id FROM templates WHERE project_id = current_project() AND is_layout"
    )
    layouts = {row["key"]: row["version_id"] for row in rows}
    if document.layout not in layouts:
        hint = did_you_mean(document.layout, layouts)
        raise Invalid.at("layout", f"There is no layout '{document.layout}'.{hint}")
    return await _load(tx, layouts[document.layout])


@catalog_source("template")
async def load_templates(tx: Tx, keys: set[str]) -> dict[str, EmailTemplate]:
    """The latest versions. A layout cannot be sent, so it is not among them."""
    rows = await tx.fetch(
        """
        SELECT t.key, t.version_id,
               (SELECT version_id FROM templates WHERE project_id = t.project_id AND key = t.layout)
        FROM templates t
        WHERE t.project_id = current_project() AND t.key = ANY($1) AND NOT t.is_layout
        """,
        list(keys),
    )
    templates = {}
    for key, version_id, layout_id in rows:
        cached_as = (tx.project.id, version_id, layout_id)
        if (template := _compiled.get(cached_as)) is None:
            number, document = await _load(tx, version_id)
            layout = await _load(tx, layout_id) if layout_id else None
            template = await asyncio.to_thread(compile_email, key, number, document, layout)
            _compiled[cached_as] = template
        templates[key] = template
    return templates
