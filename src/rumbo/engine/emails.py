"""Email templates: the document that people write, and the content that it compiles to."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, Self

import css_inline
from pydantic import BeforeValidator, Field, model_validator

from rumbo.engine import mjml
from rumbo.engine.email_html import EmailHtml
from rumbo.engine.model import Json, Key, Model, Name, Reference, example
from rumbo.engine.subscriber import Locale
from rumbo.engine.templates import Content, HtmlTemplate, Template
from rumbo.errors import Invalid

_SLOT = re.compile(r"\{\{-?\s*content\s*-?\}\}")
_WHOLE_PAGE = re.compile(r"<(html|body)[\s>]", re.I)


def _tidied(value: Any) -> Any:
    """An empty box of a form is a part left out, and a pasted file may begin with a BOM."""
    if not isinstance(value, str):
        return value
    text = value.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.strip() else None


Source = Annotated[
    Annotated[str, Field(max_length=Template.max_length)] | None, BeforeValidator(_tidied)
]


class Variant(Model):
    subject: Source = None
    html: Source = None
    mjml: Source = None
    """In place of `html`: a whole `<mjml>` document, or only what goes in its body."""
    text: Source = None
    """By default it is derived from the HTML."""


class TemplateDocument(Variant):
    """The parts at the top are for readers whose locale has no variant."""

    model_config = example(
        {
            "name": "Welcome",
            "subject": "Welcome, {{ subscriber.name | default: 'friend' }}",
            "html": "<p>We are glad that you are here.</p>",
            "locales": {"es": {"subject": "Te damos la bienvenida", "html": "<p>Qué gusto.</p>"}},
        }
    )

    name: Name | None = None
    is_layout: bool = False
    """A layout has no subject, and `{{ content }}` where a template's body goes."""
    layout: Key | None = None
    inline_css: bool = False
    """Copies the rules of `<style>` onto elements, for mail programs that drop it."""
    locales: dict[Locale, Variant] = Field(default_factory=dict, max_length=50)

    @model_validator(mode="after")
    def _layouts_do_not_nest(self) -> Self:
        if self.is_layout and self.layout:
            raise ValueError("A layout cannot have a layout.")
        return self

    def variant(self, locale: str | None) -> Variant:
        return self.locales[locale] if locale else self


def best_locale(wanted: str | None, offered: dict[Any, Any]) -> str | None:
    """For es-MX: es-MX, or else es, or else None for the default."""
    while wanted and wanted not in offered:
        wanted = wanted.rpartition("-")[0]
    return wanted or None


@dataclass(frozen=True, slots=True)
class EmailTemplate:
    """A version of a template inside a version of its layout, as the catalog holds it."""

    contents: dict[str | None, Content]

    def content_for(self, locale: str | None) -> Content:
        return self.contents[best_locale(locale, self.contents)]

    def parts(self) -> Iterator[Template]:
        return (part for content in self.contents.values() for part in content.parts.values())


class TemplateKey(Reference):
    kind = "template"
    widget = "template"

    def borrowed(self, entry: EmailTemplate) -> list[Template]:
        return list(entry.parts())

    def stand_in(self) -> EmailTemplate:
        parts = {"subject": Template(f"(template {self})"), "text": Template("(not at hand)")}
        return EmailTemplate({None: Content(parts)})


Layout = tuple[int, TemplateDocument]


def compile_email(
    key: str, version: int, document: TemplateDocument, layout: Layout | None = None
) -> EmailTemplate:
    """Raises `Invalid`, at the part that is wrong."""
    locales = (None, *document.locales)
    return EmailTemplate(
        {locale: compile_variant(key, version, document, layout, locale) for locale in locales}
    )


def compile_variant(
    key: str, version: int, document: TemplateDocument, layout: Layout | None, locale: str | None
) -> Content:
    """A layout compiles around a sample, which is how it is checked and previewed."""
    variant, at = document.variant(locale), f"locales.{locale}." if locale else ""
    _check_parts(variant, at, document.is_layout)
    origin: Json = {"key": key, "version": version, "locale": locale}
    frame = None
    if document.is_layout:
        variant, frame = _sample_for(variant), variant
    elif layout:
        # The layout speaks the body's language, not the reader's, so no email mixes two.
        frame = layout[1].variant(best_locale(locale, layout[1].locales))
        origin |= {"layout": document.layout, "layout_version": layout[0]}

    parts: dict[str, Template] = {"subject": Template(variant.subject or "")}
    with _located(at + ("mjml" if document.variant(locale).mjml else "html")):
        if html := _html(variant, frame):
            if document.inline_css or (layout and layout[1].inline_css):
                html = _with_inline_css(html)
            parts["html"] = HtmlTemplate(html)
    if variant.text:
        with _located(at + "text"):
            parts["text"] = Template(_inside(frame.text if frame else None, variant.text))
    return Content(parts, origin)


@contextmanager
def _located(path: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Invalid.at(path, str(error)) from None


def _check_parts(variant: Variant, at: str, is_layout: bool) -> None:
    """Each by itself, so that a message counts the lines that its writer sees."""
    if variant.html and variant.mjml:
        raise Invalid.at(f"{at}mjml", "Give html or mjml, not both.")
    if not (variant.html or variant.mjml or (variant.text and not is_layout)):
        raise Invalid.at(f"{at}html", "Write the body.")
    if is_layout == bool(variant.subject):
        message = "A layout has no subject." if is_layout else "Write the subject."
        raise Invalid.at(f"{at}subject", message)
    for name in Variant.model_fields:
        if source := getattr(variant, name):
            with _located(at + name):
                (EmailHtml if name in ("html", "mjml") else Template)(source)
                if name == "mjml":
                    mjml.check_structure(source)
                if is_layout and len(_SLOT.findall(source)) != 1:
                    raise ValueError("A layout has {{ content }} once, where the body goes.")


def _sample_for(layout: Variant) -> Variant:
    words = "The template's content goes here."
    before = _SLOT.split(layout.mjml or "")[0]
    # Between sections, the slot takes MJML. Inside <mj-text> or <mj-raw>, it takes HTML.
    takes_mjml = layout.mjml and not re.search(r"<mj-(text|raw)\b(?!.*</?mj-)", before, re.S)
    section = f"<mj-section><mj-column><mj-text>{words}</mj-text></mj-column></mj-section>"
    body = {"mjml": section} if takes_mjml else {"html": f"<p>{words}</p>"}
    return Variant(subject="Subject", text=words if layout.text else None, **body)


def _inside(frame: str | None, body: str) -> str:
    return _SLOT.sub(lambda _: body, frame, count=1) if frame else body


def _html(variant: Variant, frame: Variant | None) -> str | None:
    if variant.mjml:
        if frame and not frame.mjml:
            raise ValueError("An MJML template needs an MJML layout.")
        if frame and mjml.is_whole(variant.mjml):
            raise ValueError("Inside a layout, write only what goes in <mj-body>.")
        return mjml.to_html(_inside(frame.mjml if frame else None, variant.mjml))
    if variant.html and frame:
        if _WHOLE_PAGE.search(variant.html):
            raise ValueError("Inside a layout, write only what goes in <body>.")
        return _inside(mjml.to_html(frame.mjml) if frame.mjml else frame.html, variant.html)
    return variant.html


def _with_inline_css(html: str) -> str:
    # Linked sheets stay links: fetching them would reach addresses that a tenant chose.
    return css_inline.inline(
        html, link_tags="keep", keep_uninlined_css="all", template_syntax=["jinja"]
    )
