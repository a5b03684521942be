"""The site's articles: the manual's files, and what the operator publishes in the studio."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Literal

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from pydantic import Field

from rumbo.db.runtime import Tx
from rumbo.engine.model import Model, Name, widget
from rumbo.engine.scalars import fold

MANUAL = Path(__file__).with_name("manual")
Kind = Literal["blog", "docs", "legal"]
Body = Annotated[str, Field(min_length=1, max_length=200_000), widget("markdown")]

# Raw HTML stays text: these pages share their origin with the console.
_MARKDOWN = MarkdownIt("js-default").use(anchors_plugin, max_level=3)
# Pages, or folders of them, that lead the manual.
_FIRST = ("concepts", "tutorials", "workflows", "editor", "api")


class DocPage(Model):
    title: Name
    summary: str = Field(min_length=1, max_length=300)
    """For lists and search engines."""
    body: Body


class Post(DocPage):
    author: Name
    date: dt.date


class LegalPage(DocPage):
    date: dt.date
    """Since when it applies."""


SCHEMAS: dict[Kind, type[DocPage]] = {"blog": Post, "docs": DocPage, "legal": LegalPage}


@dataclass(frozen=True, slots=True)
class Article:
    kind: Kind
    slug: str
    title: str
    summary: str
    body: str
    date: str | None = None
    author: str | None = None

    @property
    def path(self) -> str:
        return f"/{self.kind}/{self.slug}"


@lru_cache(maxsize=500)
def to_html(markdown: str) -> str:
    html: str = _MARKDOWN.render(markdown)
    # The manual's pages link to each other's files.
    html = re.sub(r'(<a href="[^":#]+)\.md(?=["#])', r"\1", html)
    return re.sub("<(pre|table)>", r'<\1 tabindex="0">', html)


@cache
def manual() -> list[Article]:
    articles = []
    for file in MANUAL.rglob("*.md"):
        text = re.sub(r"<!--.*?-->", "", file.read_text(encoding="utf-8"), flags=re.S).strip()
        heading, _, body = text.partition("\n")
        title = heading.lstrip("# ")
        prose = re.search(r"(?m)^[A-Z].{30,}?\.(?=\s|$)", re.sub(r"(?s)```.*?```", "", body))
        summary = re.sub(r"[`*\[]|\]\(.*?\)", "", prose[0]) if prose else title
        slug = file.relative_to(MANUAL).with_suffix("").as_posix()
        articles.append(Article("docs", slug, title, summary, body.strip()))
    return sorted(articles, key=_place)


def _place(page: Article) -> tuple[int, bool, str]:
    part = page.slug.partition("/")[0]
    return _FIRST.index(part) if part in _FIRST else len(_FIRST), "/" in page.slug, page.title


async def load_articles(system: Tx | None) -> list[Article]:
    """All that is public, with the newest posts first."""
    query = (
        "SELECT kind, slug, published FROM site_pages WHERE published IS NOT NULL"
        " ORDER BY published ->> 'date' DESC, slug"
    )
    rows = await system.fetch(query) if system else []
    return [*manual(), *(Article(kind, slug, **fields) for kind, slug, fields in rows)]


_folded = lru_cache(maxsize=1_000)(fold)


def search(articles: list[Article], query: str) -> list[tuple[Article, str]]:
    """Those that have every word, best first, each with a line that has some."""
    words = fold(query).split()[:10]
    found = []
    for article in articles:
        title, body = _folded(article.title), _folded(article.body)
        if words and all(word in title or word in body for word in words):
            score = sum(20 * (word in title) + min(body.count(word), 10) for word in words)
            lines = zip(article.body.split("\n"), body.split("\n"), strict=True)
            line = max(lines, key=lambda pair: sum(word in pair[1] for word in words))[0]
            found.append((score, article, re.sub(r"[`#|*]", "", line).strip()[:240]))
    return [(article, line) for _, article, line in sorted(found, key=lambda one: -one[0])]
