import asyncio
from functools import cache
from typing import Annotated
from xml.sax.saxutils import escape

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse, RedirectResponse

from rumbo.errors import NotFound
from rumbo.hosting.platform import load_platform
from rumbo.members.sessions import COOKIE
from rumbo.projects.system import system_alone
from rumbo.site.api_reference import LISTING, api_reference
from rumbo.site.content import MANUAL, Article, load_articles, search
from rumbo.site.pages import Site, listed, secured
from rumbo.site.status import load_status, status_page
from rumbo.web.access import runtime_of

router = APIRouter(include_in_schema=False)


class _Writing(asyncio.Lock):
    """Visitors who come together wait for one to write the API's reference."""


@cache
def _api_reference(app: FastAPI) -> Article:
    return api_reference(app.openapi())


async def load_site(request: Request) -> Site:
    runtime = runtime_of(request)
    async with system_alone(runtime) as system:
        platform, articles = await load_platform(system), await load_articles(system)
    reference = LISTING
    # Writing it first takes a second or so, which neither other pages nor the API should wait for.
    if request.url.path.startswith(LISTING.path) or "q" in request.query_params:
        async with runtime.shared(_Writing):
            reference = await asyncio.to_thread(_api_reference, request.app)
    return Site(runtime.public_url, platform, [*articles, reference])


Public = Annotated[Site, Depends(load_site)]


@router.api_route("/", methods=["GET", "HEAD"])
async def show_landing_page(request: Request, site: Public) -> Response:
    if COOKIE in request.cookies:
        return RedirectResponse("/console/")
    about = {"@type": "SoftwareApplication", "applicationCategory": "BusinessApplication"}
    return site.page("landing", "/", site.platform.name, about)


@router.get("/docs/")
async def show_manual(site: Public, q: Annotated[str, Query(max_length=200)] = "") -> Response:
    pages = site.of_kind("docs")
    found = search(pages, q) if q.strip() else [(page, page.summary) for page in pages]
    entries = [listed(page) | {"summary": line} for page, line in found]
    about = {"@type": "CollectionPage"}
    return site.page("list", "/docs/", "Manual", about, entries=entries, query=q, kind="docs")


@router.get("/blog/")
async def show_blog(site: Public) -> Response:
    entries = list(map(listed, site.of_kind("blog")))
    return site.page("list", "/blog/", "Blog", {"@type": "Blog"}, entries=entries, kind="blog")


@router.get("/docs/images/{name}")
async def show_image(name: str) -> Response:
    for file in MANUAL.glob("images/*"):
        if file.name == name:
            return FileResponse(file)
    raise NotFound("There is no such image.")


@router.get("/docs/{_slug:path}")
@router.get("/blog/{_slug}")
@router.get("/legal/{_slug}")
async def show_article(request: Request, site: Public) -> Response:
    """With `.md` at the end, as Markdown."""
    for article in site.articles:
        if request.url.path == article.path:
            return site.article(article)
        if request.url.path == f"{article.path}.md":
            return Response(f"# {article.title}\n\n{article.body}\n", media_type="text/markdown")
    page = site.page("list", request.url.path, "There is no such page", {}, entries=[])
    page.status_code = 404
    return page


@router.get("/status")
async def show_status(request: Request, site: Public) -> Response:
    return secured(status_page(site, await load_status(runtime_of(request))))


@router.get("/status.json")
async def show_status_data(request: Request) -> Response:
    status = await load_status(runtime_of(request))
    return Response(status.model_dump_json(), media_type="application/json")


@router.get("/llms.txt")
async def show_llms_txt(site: Public) -> Response:
    lines = [f"# {site.platform.name}", f"\n> {site.platform.tagline}"]
    for kind, heading in (("docs", "Manual"), ("blog", "Blog"), ("legal", "Legal")):
        if articles := site.of_kind(kind):
            lines.append(f"\n## {heading}\n")
            lines += [f"- [{a.title}]({site.base}{a.path}.md): {a.summary}" for a in articles]
    lines.append(f"\n## API\n\n- [OpenAPI]({site.base}/openapi.json): Every call, with examples.\n")
    return PlainTextResponse("\n".join(lines))


@router.get("/sitemap.xml")
async def show_sitemap(site: Public) -> Response:
    paths = ["/", "/docs/", "/blog/", "/status", *(article.path for article in site.articles)]
    urls = "".join(f"<url><loc>{escape(site.base + path)}</loc></url>" for path in paths)
    return Response(
        '<?xml version="1.0" encoding="UTF-8"?>'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>',
        media_type="application/xml",
    )


@router.get("/robots.txt")
async def show_robots_txt(site: Public) -> Response:
    rules = "User-agent: *\nDisallow: /console/\nDisallow: /api/\n"
    return PlainTextResponse(f"{rules}Sitemap: {site.base}/sitemap.xml\n")
