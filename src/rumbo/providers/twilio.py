import base64
import hmac
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from urllib.parse import parse_qsl, urlencode

from pydantic import Field
from yarl import URL

from rumbo.errors import Unauthorized
from rumbo.providers.answers import json_of, no_answer
from rumbo.providers.base import (
    TEST_TEXT,
    Broken,
    Message,
    Outcome,
    Provider,
    Rejected,
    Retry,
    Secret,
    Sender,
    Sent,
    Throttled,
)
from rumbo.providers.callbacks import (
    AddressConsent,
    Callback,
    InboundMessage,
    Notice,
    Receipt,
    ReportedStatus,
    StatusUpdate,
    Suppression,
    delivery_id_in,
)
from rumbo.providers.network import Network, Response, Unreachable, WebAddress

_TWILIO = "https://api.twilio.com"
_MAX_CHARACTERS = 1_600
_OPTED_OUT = 21610
# Bad credentials, an unknown or suspended account, a sender that it cannot use.
_ACCOUNT_CODES = (20003, 20005, 20404, 21212, 21603, 21606, 21659, 21660, 30002)

_STATUSES: dict[str, ReportedStatus] = {
    **dict.fromkeys(("accepted", "queued", "sending", "sent"), "sent"),
    "delivered": "delivered",
    "read": "read",
    "undelivered": "bounced",
    "failed": "dead",
}
_CAUSES = {
    "21610": "the person has opted out",
    "30003": "the phone is unreachable",
    "30004": "the message was blocked",
    "30005": "the number is unknown",
    "30006": "the number is a landline",
    "30007": "the carrier filtered it",
}
_KEYWORDS = {
    **dict.fromkeys(("STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT"), "STOP"),
    **dict.fromkeys(("OPTOUT", "REVOKE", "BAJA"), "STOP"),
    **dict.fromkeys(("START", "UNSTOP", "ALTA"), "START"),
    "HELP": "HELP",
}


class Twilio(Provider):
    """SMS. Give the `inbound_url` to your Twilio number, to hear replies and STOP."""

    provider_type = "twilio"
    label = "Twilio"
    channel = "sms"
    calls_back = True
    sample = {"body": TEST_TEXT}

    account_sid: str = Field(pattern=r"^[A-Za-z0-9_]+$", max_length=64)
    auth_token: Secret
    from_number: str = Field(min_length=1, max_length=64)
    """A number with +, a sender name, or the SID of a messaging service."""
    webhook_key: Secret | None = None
    """Only if the account signs its callbacks with a shared key instead of the auth token."""
    base_url: WebAddress | None = None
    connections: int = Field(25, ge=1, le=1_000)
    """How many messages may be on their way at once, over all workers together."""

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        return nullcontext(partial(self._send, network))

    async def check(self, network: Network) -> Outcome:
        answer = await self._call(network, "GET", ".json")
        if answer.status == 200 and (state := json_of(answer).get("status", "active")) != "active":
            return Broken(f"The Twilio account is {state}.")
        return _outcome(answer)

    async def _call(
        self, network: Network, method: str, path: str, body: bytes | None = None
    ) -> Response:
        login = f"{self.account_sid}:{self.auth_token.get_secret_value()}".encode()
        headers = {
            "Authorization": f"Basic {base64.b64encode(login).decode()}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        base = (self.base_url or _TWILIO).rstrip("/")
        url = URL(f"{base}/2010-04-01/Accounts/{self.account_sid}{path}")
        return await network.request(method, url, headers, body, seconds=30)

    async def _send(self, network: Network, message: Message) -> Outcome:
        text = message.parts["body"]
        if not 0 < len(text.strip()) <= len(text) <= _MAX_CHARACTERS:
            return Rejected(f"An SMS has 1 to 1,600 characters; this has {len(text.strip()):,}.")
        is_service = self.from_number.startswith("MG") and len(self.from_number) == 34
        form = {
            "To": message.address,
            "MessagingServiceSid" if is_service else "From": self.from_number,
            "Body": text,
        }
        # Twilio refuses a message whose callback could never reach us.
        if self.base_url or URL(self.inbound_url or "").host not in ("127.0.0.1", "localhost"):
            form["StatusCallback"] = f"{self.inbound_url}?delivery={message.id}"
        try:
            answer = await self._call(network, "POST", "/Messages.json", urlencode(form).encode())
        except Unreachable as error:
            return no_answer(error)
        return _outcome(answer)

    def receive(self, callback: Callback) -> Receipt:
        form = parse_qsl(callback.body.decode(errors="replace"), keep_blank_values=True)
        self._verify(callback, form)
        fields = dict(callback.query if callback.method == "GET" else form)
        if fields.get("MessageStatus", "received") in ("received", "receiving"):
            notices = _read_message(fields)
        else:
            notices = _read_status(fields, delivery_id_in(callback.query.get("delivery")))
        return Receipt(list(notices), "<Response/>", "text/xml")

    def _verify(self, callback: Callback, form: list[tuple[str, str]]) -> None:
        key, digest = self.auth_token, "sha1"
        if settings := callback.headers.get("X-Twilio-Webhooks-Signature-Settings"):
            key, digest = self.webhook_key or key, "sha256" if "SHA256" in settings else digest
        given = callback.headers.get("X-Twilio-Signature", "").encode()
        fields = "".join(name + value for name, value in sorted(set(form)))
        # Twilio signs the address sometimes with its port and sometimes without.
        url = URL(callback.url, encoded=True)
        origin = f"{url.scheme}://{url.host_subcomponent}"
        for address in (f"{origin}{url.raw_path_qs}", f"{origin}:{url.port}{url.raw_path_qs}"):
            signature = hmac.digest(
                key.get_secret_value().encode(), (address + fields).encode(), digest
            )
            if hmac.compare_digest(base64.b64encode(signature), given):
                return
        raise Unauthorized("The signature is not Twilio's for this address and auth token.")


def _outcome(answer: Response) -> Outcome:
    status, said = answer.status, json_of(answer)
    if 200 <= status < 300:
        return Sent(said.get("sid"), code=status)
    code = said.get("code")
    reason = f"Twilio answered {code or status}: {said.get('message', 'no details')}"[:500]
    if status == 429 or code in (20429, 30001):
        return Throttled(reason, answer.retry_after, code=status)
    if status >= 500:
        return Retry(reason, answer.retry_after, code=status)
    if code in _ACCOUNT_CODES or status in (401, 404):
        return Broken(reason, code=status)
    return Rejected(reason, dead_address=code == _OPTED_OUT, code=status)


def _read_status(fields: dict[str, str], delivery_id: int | None) -> Iterator[Notice]:
    sid, said, code = fields["MessageSid"], fields["MessageStatus"], fields.get("ErrorCode")
    if status := _STATUSES.get(said):
        reason = None
        if status in ("dead", "bounced"):
            cause = f" ({code}: {_CAUSES[code]})" if code in _CAUSES else f" ({code})"
            reason = f"Twilio reports it {said}{cause if code else ''}."
        yield StatusUpdate(status=status, provider_id=sid, delivery_id=delivery_id, reason=reason)
    if code == str(_OPTED_OUT) and "To" in fields:
        yield Suppression(key=f"{sid} {said}", address=fields["To"], reason="stop")


def _read_message(fields: dict[str, str]) -> Iterator[Notice]:
    sid, sender, text = fields["MessageSid"], fields["From"], fields.get("Body", "")
    keyword = fields.get("OptOutType") or _KEYWORDS.get(text.strip(" \r\n\t.!¡").upper())
    if keyword in ("STOP", "START"):
        start = keyword == "START"
        yield AddressConsent(key=f"{sid} consent", address=sender, subscribed=start)
        yield Suppression(key=f"{sid} suppression", address=sender, reason="stop", lifted=start)
    elif not keyword:
        media = [
            {"url": fields[f"MediaUrl{n}"], "content_type": fields.get(f"MediaContentType{n}")}
            for n in range(int(fields.get("NumMedia") or 0))
        ]
        text = text.replace("\0", "")
        yield InboundMessage(key=sid, sender=sender, text=text, provider_id=sid, media=media)
