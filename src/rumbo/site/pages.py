"""Laying out a page. It has no script, and needs nothing from another site."""

import base64
import hashlib
from dataclasses import asdict
from pathlib import Path

import orjson
from liquid import CachingFileSystemLoader, Environment
from markupsafe import Markup
from starlette.responses import HTMLResponse

from rumbo.engine.model import Json
from rumbo.hosting.platform import Platform
from rumbo.site.content import Article, to_html

_LAYOUTS = Path(__file__).with_name("layouts")
_STYLE = (_LAYOUTS / "site.css").read_text()
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src 'self' data: https:;"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_LIQUID = Environment(loader=CachingFileSystemLoader(_LAYOUTS, auto_reload=False), autoescape=True)


def listed(article: Article) -> Json:
    return {**asdict(article), "path": article.path}


class Site:
    def __init__(self, base: str, platform: Platform, articles: list[Article]) -> None:
        self.base, self.platform, self.articles = base, platform, articles

    def of_kind(self, kind: str) -> list[Article]:
        return [article for article in self.articles if article.kind == kind]

    def render(self, layout: str, path: str, title: str, about: Json, **values: object) -> str:
        """`about` is the page's structured data, less what all pages share."""
        about = {"@context": "https://schema.org", "name": title, "url": self.base + path, **about}
        return _LIQUID.get_template("page.html").render(
            layout=f"{layout}.html",
            platform=self.platform.model_dump(),
            base=self.base,
            path=path,
            title=title,
            style=Markup(_STYLE),
            description=about.get("description", self.platform.tagline),
            about=Markup(orjson.dumps(about).decode().replace("<", r"\u003c")),
            **{kind: list(map(listed, self.of_kind(kind))) for kind in ("docs", "blog", "legal")},
            **values,
        )

    def page(
        self, layout: str, path: str, title: str, about: Json, **values: object
    ) -> HTMLResponse:
        return secured(self.render(layout, path, title, about, **values))

    def article(self, article: Article) -> HTMLResponse:
        kinds = {"blog": "BlogPosting", "docs": "TechArticle", "legal": "WebPage"}
        about: Json = {"@type": kinds[article.kind], "headline": article.title}
        about |= {"description": article.summary}
        if article.date:
            about["datePublished"] = article.date
        if article.author:
            about["author"] = {"@type": "Person", "name": article.author}
        html = Markup(to_html(article.body))
        return self.page(
            "article", article.path, article.title, about, article=listed(article), html=html
        )


def secured(html: str) -> HTMLResponse:
    headers = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"}
    return HTMLResponse(html, headers=headers)
