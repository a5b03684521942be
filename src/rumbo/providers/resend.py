import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parseaddr, quote
from typing import Annotated
from uuid import UUID

import orjson
from pydantic import AfterValidator, Field, SecretStr, field_validator
from standardwebhooks import Webhook as StandardWebhook
from standardwebhooks import WebhookVerificationError
from yarl import URL

from rumbo.engine.model import Json
from rumbo.engine.subscriber import clean_email
from rumbo.errors import Unauthorized
from rumbo.providers.answers import json_of, no_answer
from rumbo.providers.base import (
    TEST_TEXT,
    BatchSender,
    Broken,
    Message,
    Outcome,
    Provider,
    Rejected,
    Retry,
    Secret,
    Sent,
    Throttled,
)
from rumbo.providers.callbacks import (
    Callback,
    Notice,
    Receipt,
    ReportedStatus,
    StatusUpdate,
    Suppression,
    delivery_id_in,
)
from rumbo.providers.mime import one_line, text_of
from rumbo.providers.network import Network, Response, Unreachable, WebAddress

_RESEND = "https://api.resend.com"
_TAG = "rumbo_delivery"
_LONGEST_PAUSE_SECONDS = 2
_STATUSES: dict[str, ReportedStatus] = {
    "email.sent": "sent",
    "email.delivered": "delivered",
    "email.complained": "delivered",
    "email.bounced": "bounced",
    "email.suppressed": "bounced",
    "email.failed": "dead",
}


class Resend(Provider):
    """Email through Resend. Add the `inbound_url` as a webhook there, to hear of bounces."""

    provider_type = "resend"
    label = "Resend"
    channel = "email"
    deduplicates = True
    calls_back = True
    batch_size = 100
    sample = {"subject": "A test from Rumbo", "text": TEST_TEXT}

    api_key: Secret
    from_address: Annotated[str, AfterValidator(clean_email)]
    """Its domain must be verified in Resend, exactly."""
    from_name: str | None = Field(None, max_length=200)
    webhook_secret: Secret | None = None
    """The webhook's signing secret. Without it, every callback is refused."""
    base_url: WebAddress | None = None
    requests_per_second: float = Field(10, ge=0.1, le=10_000)
    """Your team's limit at Resend. A request carries up to 100 emails."""
    connections: int = Field(10, ge=1, le=1_000)
    """How many requests may be on their way at once, over all workers together."""

    @field_validator("webhook_secret")
    @classmethod
    def _can_verify(cls, secret: SecretStr | None) -> SecretStr | None:
        if not secret:
            return None
        try:
            StandardWebhook(secret.get_secret_value())
        except Exception:
            raise ValueError("Give the secret as Resend shows it: whsec_ and base64.") from None
        return secret

    def seconds_for(self, messages: int) -> float:
        return max(super().seconds_for(messages), 1 / self.requests_per_second)

    def open_batches(self, network: Network) -> AbstractAsyncContextManager[BatchSender]:
        return nullcontext(_Client(self, network).send)

    async def check(self, network: Network) -> Outcome | None:
        answer = await network.request("GET", self.url("domains"), self.login, seconds=15)
        said, domain = json_of(answer), self.from_address.rpartition("@")[2]
        if said.get("name") == "restricted_api_key":
            # A key that may only send cannot list the domains.
            return None
        if answer.status != 200:
            return _refusal(answer)
        verified = {one["name"] for one in said.get("data", ()) if one["status"] == "verified"}
        if domain in verified or domain == "resend.dev":
            return Sent()
        return Broken(f"The domain {domain} is not verified in Resend. A subdomain counts apart.")

    def url(self, path: str) -> URL:
        return URL(f"{(self.base_url or _RESEND).rstrip('/')}/{path}")

    @property
    def login(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.api_key.get_secret_value()}"}

    def receive(self, callback: Callback) -> Receipt:
        headers = {
            f"webhook-{name}": callback.headers.get(f"svix-{name}", "")
            for name in ("id", "timestamp", "signature")
        }
        if not self.webhook_secret:
            raise Unauthorized("The connector has no webhook_secret to check this with.")
        try:
            verifier = StandardWebhook(self.webhook_secret.get_secret_value())
            verifier.verify(callback.body, headers, json_parse=False)
        except (WebhookVerificationError, ValueError):
            raise Unauthorized("The signature is not valid, or is over five minutes old.") from None
        return Receipt(list(_read_event(orjson.loads(callback.body), headers["webhook-id"])))


class _Client:
    def __init__(self, config: Resend, network: Network) -> None:
        self.config, self.network = config, network
        self.url = config.url("emails/batch")
        name = one_line(config.from_name or "")
        self.sender = f'"{quote(name)}" <{config.from_address}>' if name else config.from_address
        self.quiet_until = 0.0

    async def send(self, batch: UUID, messages: Sequence[Message]) -> Sequence[Outcome]:
        headers = {
            **self.config.login,
            "Content-Type": "application/json",
            "Idempotency-Key": str(batch),
            # Or one bad address would cost the other ninety-nine.
            "x-batch-validation": "permissive",
        }
        body = orjson.dumps([self._email(message) for message in messages])
        await asyncio.sleep(self.quiet_until - time.monotonic())
        try:
            answer = await self.network.request("POST", self.url, headers, body, seconds=30)
        except Unreachable as error:
            return [no_answer(error)] * len(messages)
        if answer.headers.get("ratelimit-remaining") == "0":
            with suppress(ValueError):
                reset = min(float(answer.headers.get("ratelimit-reset", 1)), _LONGEST_PAUSE_SECONDS)
                self.quiet_until = time.monotonic() + reset
        if 200 <= answer.status < 300:
            return _accepted(answer, len(messages))
        return [_refusal(answer)] * len(messages)

    def _email(self, message: Message) -> Json:
        parts = message.parts
        email = {
            "from": self.sender,
            "to": [message.address],
            "subject": one_line(parts["subject"]),
            "text": parts["text"] if "text" in parts else text_of(parts["html"]),
            "tags": [{"name": _TAG, "value": str(message.id)}],
        }
        return email | {name: parts[name] for name in ("html", "headers") if name in parts}


def _accepted(answer: Response, count: int) -> list[Outcome]:
    said, code = json_of(answer), answer.status
    errors = {error["index"]: error.get("message") for error in said.get("errors") or ()}
    # The ids are those of the emails that it took, in their order.
    ids = (email.get("id") for email in said.get("data") or ())
    return [
        Rejected(f"Resend refused it: {errors[index]}", code=code)
        if index in errors
        else Sent(next(ids, None), code=code)
        for index in range(count)
    ]


def _refusal(answer: Response) -> Outcome:
    status, said = answer.status, json_of(answer)
    name = said.get("name")
    reason = f"Resend answered {name or status}: {said.get('message', 'no details')}"[:500]
    if name == "invalid_idempotent_request":
        # An earlier try got through, and the batch has since lost a message or its sender changed.
        return Sent(code=status, response="Resend had already taken this batch.")
    if name == "daily_quota_exceeded":
        now = datetime.now(UTC)
        midnight = now.replace(hour=0, minute=0, second=0) + timedelta(days=1)
        return Throttled(reason, midnight - now, code=status)
    if name == "monthly_quota_exceeded":
        return Throttled(reason, timedelta(hours=1), code=status)
    if status in (409, 429):
        return Throttled(reason, answer.retry_after, code=status)
    if status >= 500:
        return Retry(reason, answer.retry_after, may_have_arrived=True, code=status)
    if status in (400, 422):
        return Rejected(reason, code=status)
    return Broken(reason, code=status)


def _read_event(event: Json, key: str) -> Iterator[Notice]:
    kind, data = event["type"], event["data"]
    if kind not in _STATUSES:
        return
    status, reason = _STATUSES[kind], None
    bounce = data.get("bounce") or {}
    if kind == "email.suppressed":
        reason = "Resend has this address on its own suppression list."
    elif status in ("bounced", "dead"):
        cause = bounce.get("message") or (data.get("failed") or {}).get("reason") or "no details"
        reason = f"Resend reports it {kind.removeprefix('email.')}: {cause}"[:500]
    tags = data.get("tags")
    yield StatusUpdate(
        status=status,
        provider_id=str(data["email_id"]),
        delivery_id=delivery_id_in(tags.get(_TAG)) if isinstance(tags, dict) else None,
        reason=reason,
    )
    # Rumbo writes to one address at a time. Of several, it is not known which one this is about.
    addresses = data["to"] if isinstance(data.get("to"), list) else [data.get("to")]
    if len(addresses) == 1 and (address := parseaddr(addresses[0] or "")[1]):
        if kind == "email.complained":
            yield Suppression(key=key, address=address, reason="complaint")
        elif bounce.get("type") == "Permanent":
            yield Suppression(key=key, address=address, reason="bounce", detail=reason)
