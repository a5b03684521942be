import hmac
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import cached_property, partial
from typing import Annotated

import orjson
from pydantic import Field
from yarl import URL

from rumbo.engine.model import Json
from rumbo.errors import Conflict, Forbidden, Unauthorized
from rumbo.providers.answers import json_of, no_answer
from rumbo.providers.base import (
    Broken,
    Message,
    Outcome,
    Provider,
    Retry,
    Secret,
    Sender,
    Sent,
    Throttled,
)
from rumbo.providers.callbacks import Callback, Receipt
from rumbo.providers.network import Network, Response, Unreachable, WebAddress
from rumbo.providers.whatsapp_errors import explain, judge
from rumbo.providers.whatsapp_webhooks import phone_of, read_webhook

_SECONDS = 15
_TEMPLATE_FIELDS = "name,language,status,category,components"
# An account has at most 6,000 templates.
_TEMPLATE_PAGES = 60
_LARGEST_FILE = 20_000_000

_GraphId = Annotated[str, Field(pattern=r"^\w+$", max_length=100)]
_Required = Annotated[Secret, Field(min_length=1)]


class WhatsApp(Provider):
    """A number on Meta's WhatsApp Cloud API. Give Meta the inbound URL as its webhook."""

    provider_type = "whatsapp"
    label = "WhatsApp"
    channel = "whatsapp"
    calls_back = True
    # Every new account has this template, which needs no open window.
    sample = {"template": {"name": "hello_world", "language": {"code": "en_US"}}}

    access_token: _Required
    """Of a system user, so that it does not expire."""
    phone_number_id: _GraphId
    business_account_id: _GraphId
    app_secret: _Required
    """Proves that a webhook comes from Meta."""
    verify_token: _Required
    """Any text. Type the same in Meta's webhook settings."""
    base_url: WebAddress = "https://graph.facebook.com/v26.0"
    rate_per_second: float | None = Field(80, ge=0.001, le=1_000_000)
    """Over all workers together. Meta allows a number 80, and 1,000 once it is upgraded."""

    @cached_property
    def _headers(self) -> dict[str, str]:
        token = self.access_token.get_secret_value().strip()
        return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        url = URL(self.base_url) / self.phone_number_id / "messages"
        return nullcontext(partial(self._send, network, url))

    async def _send(self, network: Network, url: URL, message: Message) -> Outcome:
        body = {
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            "to" if str(message.address).startswith("+") else "recipient": message.address,
            "biz_opaque_callback_data": str(message.id),
            **_content(message.parts),
        }
        try:
            answer = await network.request(
                "POST", url, self._headers, orjson.dumps(body), seconds=_SECONDS
            )
        except Unreachable as error:
            return no_answer(error)
        match json_of(answer):
            case {"messages": [{"id": str(id)}, *_]} as accepted:
                wa_id = (accepted.get("contacts") or [{}])[0].get("wa_id")
                return Sent(id, {"provider_id": id, "phone": phone_of(wa_id)}, code=answer.status)
            case {"error": {"code": int()} as refusal}:
                return judge(refusal, answer.status, answer.retry_after)
        failure = Throttled if answer.status == 429 else Retry
        reason = f"WhatsApp is having trouble (it answered {answer.status})."
        return failure(reason, answer.retry_after, code=answer.status)

    def receive(self, callback: Callback) -> Receipt:
        if callback.method == "GET":
            given = callback.query.get("hub.verify_token", "").encode()
            known = hmac.compare_digest(given, self.verify_token.get_secret_value().encode())
            if not known or callback.query.get("hub.mode") != "subscribe":
                raise Forbidden("This is not the connector's verify_token.")
            return Receipt(body=callback.query["hub.challenge"])
        digest = hmac.digest(self.app_secret.get_secret_value().encode(), callback.body, "sha256")
        signature = callback.headers.get("x-hub-signature-256", "").encode()
        if not hmac.compare_digest(signature, f"sha256={digest.hex()}".encode()):
            raise Unauthorized("The signature does not match the connector's app_secret.")
        return Receipt(list(read_webhook(orjson.loads(callback.body), self.phone_number_id)))

    async def check(self, network: Network) -> Outcome:
        try:
            await self._get(network, URL(self.base_url) / self.phone_number_id)
        except Conflict as refusal:
            return Broken(refusal.detail)
        return Sent()

    async def approved_templates(self, network: Network) -> list[Json]:
        url = URL(self.base_url) / self.business_account_id / "message_templates"
        url %= {"fields": _TEMPLATE_FIELDS, "status": "APPROVED", "limit": 100}
        templates: list[Json] = []
        for _ in range(_TEMPLATE_PAGES):
            page = json_of(await self._get(network, url))
            templates += [one for one in page.get("data", ()) if one.get("status") == "APPROVED"]
            if not page.get("paging", {}).get("next"):
                break
            url %= {"after": page["paging"]["cursors"]["after"]}
        return templates

    async def download(self, network: Network, media_id: str) -> tuple[bytes, str]:
        """A file that a contact sent, and its media type. Meta keeps it for seven days."""
        media = json_of(await self._get(network, URL(self.base_url) / media_id))
        file = await self._get(network, URL(media.get("url", "")), keep=_LARGEST_FILE + 1)
        if len(file.body) > _LARGEST_FILE:
            raise Conflict(f"The file is larger than {_LARGEST_FILE:,} bytes.")
        return file.body, media.get("mime_type", "")

    async def _get(self, network: Network, url: URL, keep: int = 5_000_000) -> Response:
        try:
            answer = await network.request("GET", url, self._headers, seconds=_SECONDS, keep=keep)
        except Unreachable as error:
            raise Conflict(f"WhatsApp cannot be reached. {error}") from None
        if answer.status != 200:
            raise Conflict(explain(json_of(answer).get("error") or {"code": answer.status}))
        return answer


def _content(parts: Json) -> Json:
    if "template" in parts:
        return {"type": "template", "template": parts["template"]}
    if "buttons" not in parts:
        return {"type": "text", "text": {"body": parts["body"], "preview_url": False}}
    interactive = {
        "type": "button",
        "body": {"text": parts["body"]},
        "action": {"buttons": [{"type": "reply", "reply": one} for one in parts["buttons"]]},
    }
    if parts.get("header"):
        interactive["header"] = {"type": "text", "text": parts["header"]}
    if parts.get("footer"):
        interactive["footer"] = {"text": parts["footer"]}
    return {"type": "interactive", "interactive": interactive}
