import hmac
import re
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from typing import Annotated, Literal
from urllib.parse import quote

import orjson
from pydantic import Field, SecretStr, field_validator
from standardwebhooks import Webhook as StandardWebhook
from yarl import URL

from rumbo.providers.base import Message, Outcome, Provider, Retry, Secret, Sender, Sent, Throttled
from rumbo.providers.network import Network, Unreachable, WebAddress

RETRY_MINUTES = (1, 5, 15, 60, 240, 720)
KEPT_RESPONSE = 4_000

HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$", max_length=200)]
_RESERVED = re.compile(r"host|content-length|transfer-encoding|connection|x-rumbo-.*|webhook-.*")


class Webhook(Provider):
    """An HTTP endpoint of your own, which gets signed requests."""

    provider_type = "webhook"
    label = "Webhook"
    channel = "webhook"
    deduplicates = True
    destination_fields = ("url",)

    url: WebAddress
    method: Literal["POST", "PUT", "PATCH", "DELETE", "GET"] = "POST"
    headers: dict[HeaderName, Secret] = Field(default_factory=dict, max_length=50)
    secret: Secret | None = None
    """Signs each request. Without one they go unsigned."""
    timeout_seconds: float = Field(10, gt=0, le=120)
    max_attempts: int = Field(6, ge=1, le=25)

    @field_validator("headers")
    @classmethod
    def _usable(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if _RESERVED.fullmatch(name.lower()):
                raise ValueError(f"Rumbo sets the header {name} itself.")
            if not value.get_secret_value().isprintable():
                raise ValueError(f"The header {name} holds a line break or a control character.")
        return headers

    @field_validator("secret")
    @classmethod
    def _can_sign(cls, secret: SecretStr | None) -> SecretStr | None:
        if not secret:
            return None
        try:
            _standard_signer(secret.get_secret_value())
        except Exception:
            raise ValueError("What follows whsec_ must be base64.") from None
        return secret

    def retry_delay(self, attempts: int) -> timedelta | None:
        if attempts >= self.max_attempts:
            return None
        return timedelta(minutes=RETRY_MINUTES[min(attempts, len(RETRY_MINUTES)) - 1])

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        return nullcontext(partial(self._send, network, URL(self.url)))

    async def _send(self, network: Network, url: URL, message: Message) -> Outcome:
        parts = message.parts
        body = parts["body"].encode() if "body" in parts else orjson.dumps(parts["json"])
        try:
            answer = await network.request(
                self.method,
                url,
                self._headers(message, body),
                body,
                seconds=self.timeout_seconds,
                keep=4 * KEPT_RESPONSE,
                trust_allowed_hosts=True,
            )
        except Unreachable as error:
            return Retry(str(error), may_have_arrived=error.may_have_arrived)
        code, text = answer.status, answer.body.decode(errors="replace")[:KEPT_RESPONSE]
        if 200 <= code < 300:
            return Sent(code=code, response=text)
        failure = Throttled if code == 429 else Retry
        return failure(
            f"The receiver answered {code}.", answer.retry_after, code=code, response=text
        )

    def _headers(self, message: Message, body: bytes) -> dict[str, str]:
        delivery, now = str(message.id), datetime.now(UTC)
        headers = {
            **self._fixed_headers,
            "X-Rumbo-Delivery": delivery,
            "X-Rumbo-Event": quote(message.parts["event"], safe=" :/"),
            "X-Rumbo-Object": message.parts["object"] or "",
            "webhook-id": delivery,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if self.secret:
            signature = self._keyed_hmac.copy()
            signature.update(body)
            headers["X-Rumbo-Signature"] = f"sha256={signature.hexdigest()}"
            headers["webhook-signature"] = self._signer.sign(delivery, now, body)
        return headers

    @cached_property
    def _fixed_headers(self) -> dict[str, str]:
        own = {name.title(): value.get_secret_value() for name, value in self.headers.items()}
        defaults = {
            "Content-Type": "application/json; charset=utf-8",
            "User-Agent": "Rumbo-Webhooks",
        }
        return defaults | own

    @cached_property
    def _keyed_hmac(self) -> hmac.HMAC:
        assert self.secret
        return hmac.new(self.secret.get_secret_value().encode(), digestmod="sha256")

    @cached_property
    def _signer(self) -> StandardWebhook:
        assert self.secret
        return _standard_signer(self.secret.get_secret_value())


def _standard_signer(secret: str) -> StandardWebhook:
    """A secret in the standard's own form is decoded; any other is the key as typed."""
    return StandardWebhook(secret if secret.startswith("whsec_") else secret.encode())
