"""Seeing a template, saved or not, as one subscriber would get it."""

import asyncio
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from fastapi import Request
from pydantic import Field

from rumbo.actions.send_email import SendEmail
from rumbo.audience.profiles import Email
from rumbo.audience.routes import subscriber_id
from rumbo.audience.subscribers import blank_subscriber, load_subscribers
from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import load_routes
from rumbo.delivery.outbox import queue_messages
from rumbo.engine.emails import TemplateDocument, best_locale, compile_variant
from rumbo.engine.messages import ConnectorKey, Send
from rumbo.engine.model import Json, Model, Name, example
from rumbo.engine.paths import dotted, read
from rumbo.engine.project import World
from rumbo.engine.run import ActionFailed
from rumbo.engine.subscriber import Locale
from rumbo.engine.templates import Content, RenderError
from rumbo.errors import Forbidden, Invalid
from rumbo.providers.mime import text_of
from rumbo.templates.routes import Reading, Writing
from rumbo.templates.versions import layout_of
from rumbo.templates.warnings import warnings_about
from rumbo.web.access import caller_of
from rumbo.web.paging import Answer, Id
from rumbo.web.routing import api_router

router = api_router("Templates")

_EXAMPLE = {
    "document": {"subject": "Order {{ trigger.data.order }}", "html": "<p>Thank you.</p>"},
    "context": {"trigger": {"data": {"order": 1042}}},
}


class PreviewRequest(Model):
    model_config = example(_EXAMPLE)

    document: TemplateDocument
    subscriber: Name | None = None
    locale: Locale | None = None
    """By default, the subscriber's. Null asks for the template's default variant."""
    context: Json = Field(default_factory=dict)
    """What a run would have besides `subscriber`."""


class TestSend(PreviewRequest):
    model_config = example(_EXAMPLE | {"to": "me@example.com"})

    to: Email
    connector: ConnectorKey | None = None


class Preview(Answer):
    subject: str
    html: str | None
    text: str
    locale: str | None
    """The variant that was used. Null is the default."""
    variables: list[str]
    """The paths that it reads."""
    missing: list[str]
    """Those shown as [their.name], for lack of a value. A real email would fail on them."""
    warnings: list[str]


class SentTest(Answer):
    delivery_id: Id


@dataclass(frozen=True, slots=True)
class _Rendered:
    content: Content
    parts: dict[str, str]
    locale: str | None
    missing: list[str]


async def _render(request: Request, tx: Tx, asked: PreviewRequest) -> _Rendered:
    ids = []
    if asked.subscriber is not None:
        if "subscribers:read" not in caller_of(request).permissions:
            raise Forbidden("This needs the scope subscribers:read.")
        ids = [await subscriber_id(tx, asked.subscriber)]
    person = (await load_subscribers(tx, ids))[ids[0]] if ids else blank_subscriber("example")
    wanted = asked.locale if "locale" in asked.model_fields_set else person["locale"]
    locale = best_locale(wanted, asked.document.locales)
    layout = await layout_of(tx, asked.document)
    content = await asyncio.to_thread(compile_variant, "", 0, asked.document, layout, locale)
    if ids:
        person = (await load_subscribers(tx, ids, content.paths))[ids[0]]

    values = content.values(asked.context | {"subscriber": person})
    missing = fill_gaps(values, content)
    zone = ZoneInfo(person["timezone"] or tx.project.timezone or "UTC")
    try:
        parts = await asyncio.to_thread(content.render, values, tx.now, zone)
    except RenderError as error:
        raise Invalid.at("", str(error)) from None
    return _Rendered(content, parts, locale, missing)


def fill_gaps(values: Json, content: Content) -> list[str]:
    """Puts a name where a value is missing, so that the rest can still be seen."""
    printed = {path for part in content.parts.values() for path in part.unguarded_paths()}
    missing = sorted(path for path in printed if read(values, path) is None)
    for path in missing:
        holder = values
        for name in map(str, path[:-1]):
            if not isinstance(holder.get(name), dict):
                holder[name] = {}
            holder = holder[name]
        holder[str(path[-1])] = f"[{dotted(path)}]"
    return [dotted(path) for path in missing]


@router.post("/templates/preview")
async def preview_template(request: Request, tx: Reading, asked: PreviewRequest) -> Preview:
    """Renders a document without saving it."""
    rendered = await _render(request, tx, asked)
    parts = rendered.parts
    return Preview(
        subject=parts["subject"],
        html=parts.get("html"),
        text=parts["text"] if "text" in parts else text_of(parts["html"]),
        locale=rendered.locale,
        variables=[dotted(path) for path in rendered.content.paths],
        missing=rendered.missing,
        warnings=warnings_about(rendered.content.parts.values()),
    )


@router.post("/templates/test", status_code=202)
async def send_test_email(request: Request, tx: Writing, asked: TestSend) -> SentTest:
    """Sends the preview to one address, with [Test] before its subject."""
    parts = (await _render(request, tx, asked)).parts
    world = World(tx.project, tx.now, {"connector": await load_routes(tx, set())})
    try:
        route = SendEmail.model_construct(connector=asked.connector).route(world)
    except ActionFailed as failure:
        raise Invalid.at("connector", str(failure)) from None
    payload = parts | {"subject": f"[Test] {parts['subject']}"}
    message = Send("email", route.id, asked.to, payload, transactional=True)
    [delivery_id] = await queue_messages(tx, [(None, message)])
    return SentTest(delivery_id=delivery_id)
