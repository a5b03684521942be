import re
from typing import Literal

from cachetools import TTLCache
from fastapi import Request

from rumbo.conversations.routes import Reading as ReadingChats
from rumbo.conversations.routes import find_chat
from rumbo.db.runtime import Row, Tx
from rumbo.delivery.connectors import provider_of
from rumbo.engine.model import Json
from rumbo.errors import NotFound
from rumbo.providers.whatsapp import WhatsApp
from rumbo.web.paging import Answer, Id, Page
from rumbo.web.routing import api_router, commit_early
from rumbo.workflows.routes import Reading

router = api_router("Chats")


class TemplatePart(Answer):
    """A part of a template that takes values when it is sent."""

    type: Literal["header", "body", "button"]
    sub_type: Literal["quick_reply", "url"] | None = None
    index: int | None = None
    parameter_type: str = "text"
    variables: list[str]
    """Numbers or names, as they stand between the braces."""


class WhatsAppTemplate(Answer):
    name: str
    language: str
    category: str
    header: str | None = None
    body: str = ""
    footer: str | None = None
    buttons: list[str]
    parts: list[TemplatePart]


# By connector and revision. Meta allows an account as few as 200 such calls an hour.
_lists: TTLCache[tuple[int, int], list[WhatsAppTemplate]] = TTLCache(maxsize=1_000, ttl=120)


def _variables(text: str) -> list[str]:
    names = dict.fromkeys(re.findall(r"\{\{\s*(\w+)\s*\}\}", text))
    return sorted(names, key=lambda name: int(name) if name.isdecimal() else 0)


def _describe(template: Json) -> WhatsAppTemplate:
    texts, buttons, parts = {}, [], []
    for component in template.get("components", ()):
        kind, form = component["type"].lower(), component.get("format", "TEXT").lower()
        if "text" in component:
            texts[kind] = component["text"]
        if kind in ("header", "body"):
            names = _variables(component.get("text", "")) if form == "text" else ["1"]
            parts.append(TemplatePart(type=kind, parameter_type=form, variables=names))
        for index, button in enumerate(component.get("buttons", ())):
            buttons.append(button.get("text", ""))
            names = _variables(button.get("url", ""))
            parts.append(TemplatePart(type="button", sub_type="url", index=index, variables=names))
    shown = {**texts, "buttons": buttons}
    return WhatsAppTemplate(**template, **shown, parts=[part for part in parts if part.variables])


@router.get("/whatsapp-templates")
async def list_whatsapp_templates(
    request: Request, tx: Reading, connector: str | None = None
) -> Page[WhatsAppTemplate]:
    """The approved templates of a connector, by default the oldest. None if there is none."""
    row = await tx.fetchrow(
        "SELECT * FROM connectors WHERE project_id = current_project() AND type = 'whatsapp'"
        " AND key = coalesce($1, key) ORDER BY id LIMIT 1",
        connector,
    )
    if connector and not row:
        raise NotFound(f"There is no WhatsApp connector '{connector}'.")
    return await _approved(request, tx, row)


@router.get("/chats/{id}/templates")
async def list_chat_templates(request: Request, tx: ReadingChats, id: Id) -> Page[WhatsAppTemplate]:
    """The approved templates of the chat's connector."""
    chat = await find_chat(tx, id)
    row = await tx.fetchrow("SELECT * FROM connectors WHERE id = $1", chat["connector_id"])
    return await _approved(request, tx, row)


async def _approved(request: Request, tx: Tx, row: Row | None) -> Page[WhatsAppTemplate]:
    if not row or not isinstance(provider := provider_of(tx, row), WhatsApp):
        return Page(items=[])
    # No database connection is to wait for Meta.
    await commit_early(request)
    if (templates := _lists.get((row["id"], row["revision"]))) is None:
        templates = list(map(_describe, await provider.approved_templates(tx.runtime.network)))
        _lists[row["id"], row["revision"]] = templates
    return Page(items=templates)
