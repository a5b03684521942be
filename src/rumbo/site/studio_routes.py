from datetime import datetime
from typing import Annotated, Any

from fastapi import Body, Path
from pydantic import ValidationError

from rumbo.db.runtime import Tx
from rumbo.engine.model import Json
from rumbo.errors import Invalid, faults_of
from rumbo.hosting.platform import load_platform
from rumbo.projects.operators import Operating
from rumbo.site.content import SCHEMAS, Article, Kind, load_articles, manual
from rumbo.site.pages import Site
from rumbo.web.paging import Answer, Page
from rumbo.web.routing import api_router

router = api_router("Operator", prefix="/api/system")

Slug = Annotated[str, Path(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=100)]
Fields = Annotated[
    dict[str, Any], Body(examples=[{"title": "Hours", "summary": "When.", "body": "Nine to five."}])
]

_COLUMNS = """
kind, slug, draft, published_at,
draft::text IS DISTINCT FROM published::text AS has_unpublished_changes
"""
_ONE = "WHERE kind = $1 AND slug = $2"


class SitePage(Answer):
    kind: Kind
    slug: str
    draft: dict[str, Any]
    published_at: datetime | None
    has_unpublished_changes: bool


class PagePreview(Answer):
    html: str


def _checked(kind: Kind, fields: Json) -> Json:
    try:
        return SCHEMAS[kind].model_validate(fields).model_dump(mode="json")
    except ValidationError as error:
        raise Invalid.of(faults_of(error.errors())) from None


async def _change(tx: Tx, change: str, kind: Kind, slug: str) -> SitePage:
    return SitePage(
        **await tx.one("such page", f"{change} {_ONE} RETURNING {_COLUMNS}", kind, slug)
    )


@router.get("/page-schemas")
async def get_page_schemas(_tx: Operating) -> dict[Kind, dict[str, Any]]:
    return {kind: schema.model_json_schema() for kind, schema in SCHEMAS.items()}


@router.get("/pages")
async def list_site_pages(tx: Operating) -> Page[SitePage]:
    rows = await tx.fetch(f"SELECT {_COLUMNS} FROM site_pages ORDER BY kind, slug")
    return Page(items=[SitePage(**row) for row in rows])


@router.put("/pages/{kind}/{slug}")
async def save_site_page(tx: Operating, kind: Kind, slug: Slug, fields: Fields) -> SitePage:
    """Saves the draft, which must fit its kind's schema. Visitors see it once it is published."""
    if kind == "docs" and any(page.slug == slug for page in manual()):
        raise Invalid.at("slug", "The manual has a page of this name.")
    [row] = await tx.fetch(
        "INSERT INTO site_pages (kind, slug, draft) VALUES ($1, $2, $3)"
        f" ON CONFLICT (project_id, kind, slug) DO UPDATE SET draft = $3 RETURNING {_COLUMNS}",
        *(kind, slug, _checked(kind, fields)),
    )
    return SitePage(**row)


@router.post("/pages/{kind}/preview")
async def preview_site_page(tx: Operating, kind: Kind, fields: Fields) -> PagePreview:
    site = Site(
        str(tx.runtime.settings.public_url), await load_platform(tx), await load_articles(tx)
    )
    page = site.article(Article(kind, "preview", **_checked(kind, fields)))
    return PagePreview(html=bytes(page.body).decode())


@router.post("/pages/{kind}/{slug}/publish")
async def publish_site_page(tx: Operating, kind: Kind, slug: Slug) -> SitePage:
    return await _change(
        tx, "UPDATE site_pages SET published = draft, published_at = now()", kind, slug
    )


@router.post("/pages/{kind}/{slug}/unpublish")
async def unpublish_site_page(tx: Operating, kind: Kind, slug: Slug) -> SitePage:
    return await _change(
        tx, "UPDATE site_pages SET published = NULL, published_at = NULL", kind, slug
    )


@router.delete("/pages/{kind}/{slug}", status_code=204)
async def delete_site_page(tx: Operating, kind: Kind, slug: Slug) -> None:
    await _change(tx, "DELETE FROM site_pages", kind, slug)
