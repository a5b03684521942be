"""Reading WhatsApp's webhooks. What is not understood is passed over, never refused."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from rumbo.engine.model import Json
from rumbo.logs import log
from rumbo.providers.callbacks import (
    InboundMessage,
    Notice,
    ReportedStatus,
    StatusUpdate,
    delivery_id_in,
)
from rumbo.providers.whatsapp_errors import explain, is_passing

_USER_ID = re.compile(r"[A-Z]{2}\.(ENT\.)?[A-Za-z0-9]{1,128}")
_STATUSES: dict[str, ReportedStatus] = {
    "sent": "sent",
    "delivered": "delivered",
    "read": "read",
    "played": "read",
    "failed": "dead",
}
_MEDIA = ("image", "video", "audio", "document", "sticker")
_PREFERENCES = {"stop": "marketing_stop", "resume": "marketing_resume"}


@dataclass(kw_only=True)
class WhatsAppMessage(InboundMessage):
    kind: str
    user_id: str | None = None
    name: str | None = None
    button_id: str | None = None
    replying_to: str | None = None
    media_id: str | None = None
    new_phone: str | None = None
    new_user_id: str | None = None


def phone_of(wa_id: object) -> str | None:
    return f"+{found[1]}" if (found := re.fullmatch(r"\+?([0-9]{6,15})", str(wa_id))) else None


def _user_id(*candidates: object) -> str | None:
    return next((str(one) for one in candidates if _USER_ID.fullmatch(str(one))), None)


def read_webhook(body: Json, phone_number_id: str) -> Iterator[Notice]:
    for entry in body.get("entry", ()):
        for change in entry.get("changes", ()):
            value = change.get("value") or {}
            # One app gets the webhooks of all the account's numbers.
            is_ours = str(value.get("metadata", {}).get("phone_number_id")) == phone_number_id
            if is_ours and change.get("field") in ("messages", "user_preferences"):
                yield from _read_change(value)


def _read_change(value: Json) -> Iterator[Notice]:
    contacts = {
        contact[name]: contact
        for contact in value.get("contacts") or ()
        for name in ("wa_id", "user_id")
        if contact.get(name)
    }
    readers = {"messages": _message, "statuses": _status, "user_preferences": _preference}
    for field, read in readers.items():
        for update in value.get(field) or ():
            try:
                notice = read(update, contacts)
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
                # Refusing would cost the other updates of this request.
                log.exception("unreadable WhatsApp update", field=field)
            else:
                yield from [notice] if notice else ()


def _instant(update: Json) -> datetime | None:
    stamp = update.get("timestamp")
    return datetime.fromtimestamp(int(stamp), UTC) if stamp else None


def _message(message: Json, contacts: dict[str, Json]) -> Notice | None:
    contact = contacts.get(message.get("from_user_id", "")) or contacts.get(
        message.get("from", ""), {}
    )
    kind = str(message["type"])
    content = message.get(kind)
    system = content if kind == "system" and content else {}
    phone = phone_of(message.get("from") or contact.get("wa_id"))
    user_id = _user_id(
        system.get("previous_user_id"), message.get("from_user_id"), contact.get("user_id")
    )
    if not (phone or user_id):
        return None
    text, button_id = _text_of(kind, content)
    if kind == "interactive" and "call_permission_reply" in (content or {}):
        # A setting was changed; nothing was said.
        kind = "system"
    return WhatsAppMessage(
        key=str(message["id"]),
        provider_id=str(message["id"]),
        sender=phone,
        user_id=user_id,
        name=str(contact.get("profile", {}).get("name") or "") or None,
        kind="button" if button_id else kind,
        text=str(text or ""),
        button_id=button_id and str(button_id),
        replying_to=str((message.get("context") or {}).get("id") or "") or None,
        media_id=str(content["id"]) if kind in _MEDIA and content else None,
        sent_at=_instant(message),
        new_phone=phone_of(system.get("wa_id")),
        new_user_id=_user_id(system.get("user_id")),
    )


def _text_of(kind: str, content: object) -> tuple[str | None, str | None]:
    """What a person would read, and the id of the button that was tapped."""
    match kind, content:
        case "interactive", {"button_reply": dict(choice)} | {"list_reply": dict(choice)}:
            return choice.get("title"), choice.get("id")
        case "interactive", {"nfm_reply": dict(form)}:
            return form.get("response_json"), None
        case "order", dict(order):
            items = order.get("product_items") or ()
            lines = (f"{one.get('quantity')} x {one.get('product_retailer_id')}" for one in items)
            return "\n".join(filter(None, (order.get("text"), *lines))), None
        case "button", dict(button):
            return button.get("text"), button.get("payload") or button.get("text")
        case "location", dict(place):
            point = f"{place.get('latitude')}, {place.get('longitude')}"
            return " · ".join(filter(None, (place.get("name"), place.get("address"), point))), None
        case "contacts", list(cards):
            names = (card.get("name", {}).get("formatted_name") for card in cards)
            return ", ".join(filter(None, names)), None
        case "edit", {"message": {"type": str(inner)} as edited}:
            return _text_of(inner, edited.get(inner))[0], None
        case _, dict(other):
            names = (other.get(name) for name in ("body", "caption", "filename", "emoji", "text"))
            return next(filter(None, names), None), None
    return None, None


def _status(update: Json, _contacts: dict[str, Json]) -> Notice | None:
    if not (status := _STATUSES.get(update["status"])):
        return None
    error = (update.get("errors") or [{}])[0] if status == "dead" else None
    return StatusUpdate(
        # A failure that is reported twice must not cause two more tries.
        key=None if error is None else f"failed:{update['id']}",
        status=status,
        provider_id=str(update["id"]),
        delivery_id=delivery_id_in(update.get("biz_opaque_callback_data")),
        reason=None if error is None else explain(error),
        is_passing=is_passing(error or {}),
        result={"provider_id": update["id"]},
    )


def _preference(update: Json, contacts: dict[str, Json]) -> Notice | None:
    kind = _PREFERENCES.get(update["value"])
    contact = contacts.get(update.get("wa_id", ""), {})
    phone = phone_of(update.get("wa_id"))
    user_id = _user_id(update.get("user_id"), contact.get("user_id"))
    if not kind or update["category"] != "marketing_messages" or not (phone or user_id):
        return None
    key = f"{kind} {phone or user_id} {update['timestamp']}"
    return WhatsAppMessage(
        key=key,
        provider_id=key,
        sender=phone,
        user_id=user_id,
        kind=kind,
        text="",
        sent_at=_instant(update),
    )
