import hmac
import re
import time
from base64 import b64decode, b64encode
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Annotated, Literal
from urllib.parse import quote, urlsplit

import orjson
from pydantic import AfterValidator, Field, SecretStr, field_validator
from pydantic.json_schema import SkipJsonSchema
from yarl import URL

from rumbo.engine.model import Model
from rumbo.providers.base import (
    TEST_TEXT,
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
from rumbo.providers.network import Network, Response, Unreachable, WebAddress

RETRY_MINUTES = (1, 5, 15, 60, 240, 720)
ATTEMPTS = 6
KEPT_RESPONSE = 4_000
KEPT_OF_CALLBACKS = 500
LONGEST_ANSWER = 256_000
OVERLAP = timedelta(hours=24)

_AS_TYPED = "%/?:@!$&'()*+,;=[]"
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$", max_length=200)]
_RESERVED = re.compile(r"host|content-length|transfer-encoding|connection|x-rumbo-.*|webhook-.*")


class Signer:
    """Keys are prepared once: doing so for each request costs more than the signatures."""

    def __init__(self, secret: SecretStr) -> None:
        typed = secret.get_secret_value()
        # A secret in Standard Webhooks' own form is decoded; any other is the key as typed.
        key = b64decode(f"{typed[6:]}==") if typed.startswith("whsec_") else typed.encode()
        if not key:
            raise ValueError("The key is empty.")
        self._as_typed = hmac.new(typed.encode(), digestmod="sha256")
        self._standard = hmac.new(key, digestmod="sha256")

    def of_body(self, body: bytes) -> str:
        signature = self._as_typed.copy()
        signature.update(body)
        return f"sha256={signature.hexdigest()}"

    def standard(self, delivery: str, timestamp: str, body: bytes) -> str:
        signature = self._standard.copy()
        signature.update(f"{delivery}.{timestamp}.".encode() + body)
        return f"v1,{b64encode(signature.digest()).decode()}"


def _can_sign(secret: SecretStr | None) -> SecretStr | None:
    if not secret:
        return None
    try:
        Signer(secret)
    except ValueError:
        raise ValueError("What follows whsec_ must be base64.") from None
    return secret


SigningSecret = Annotated[Secret | None, AfterValidator(_can_sign)]


class OldSecret(Model):
    secret: Secret
    until: datetime
    """It also signs the deliveries that are queued before this."""

    @cached_property
    def signer(self) -> Signer:
        return Signer(self.secret)


class Webhook(Provider):
    """An HTTP endpoint of your own, which gets signed requests."""

    provider_type = "webhook"
    label = "Webhook"
    channel = "webhook"
    deduplicates = True
    destination_fields = ("url",)
    unshown = ("old_secret",)
    sample = {"event": "test", "object": None, "json": {"event": "test", "message": TEST_TEXT}}

    url: WebAddress
    method: Literal["POST", "PUT", "PATCH", "DELETE", "GET"] = "POST"
    headers: dict[HeaderName, Secret] = Field(default_factory=dict, max_length=50)
    secret: SigningSecret = None
    """Signs each request. After a change, the one before signs too for 24 hours."""
    old_secret: SkipJsonSchema[OldSecret | None] = None
    timeout_seconds: float = Field(10, gt=0, le=120)
    max_attempts: int = Field(ATTEMPTS, ge=1, le=25)

    @field_validator("headers")
    @classmethod
    def _usable(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if _RESERVED.fullmatch(name.lower()):
                raise ValueError(f"Rumbo sets the header {name} itself.")
            if not value.get_secret_value().isprintable():
                raise ValueError(f"The header {name} holds a line break or a control character.")
        return headers

    def replacing(self, previous: Provider | None, now: datetime) -> Provider:
        """A secret that is changed goes on signing for a while, so the receiver can follow."""
        old = None
        if isinstance(previous, Webhook) and self.secret and previous.origin == self.origin:
            old = previous.old_secret
            if previous.secret and previous.secret != self.secret:
                old = OldSecret(secret=previous.secret, until=now + OVERLAP)
        return self.model_copy(update={"old_secret": old})

    def retry_delay(self, attempts: int) -> timedelta | None:
        return climb_ladder(attempts, self.max_attempts)

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        return nullcontext(partial(self.send, network))

    async def send(self, network: Network, message: Message) -> Outcome:
        parts = message.parts
        body = parts["body"].encode() if "body" in parts else orjson.dumps(parts["json"])
        if "request" in parts:
            return await self._ask(network, message, body)
        kept = KEPT_OF_CALLBACKS if "task_id" in parts else KEPT_RESPONSE
        try:
            answer = await network.request(
                self.method,
                self._address,
                self._headers(message, body),
                body,
                seconds=self.timeout_seconds,
                keep=4 * kept,
                trust_allowed_hosts=True,
            )
        except Unreachable as error:
            return Retry(str(error), may_have_arrived=error.may_have_arrived)
        return _judge(answer, answer.body.decode(errors="replace")[:kept])

    async def _ask(self, network: Network, message: Message, body: bytes) -> Outcome:
        """An `http.request`, whose run waits for the answer."""
        request = message.parts["request"]
        try:
            answer = await network.request(
                request["method"],
                _extended(self._address, request["path"]),
                self._headers(message, body),
                body or None,
                seconds=self.timeout_seconds,
                keep=LONGEST_ANSWER + 1,
                trust_allowed_hosts=True,
                stay=True,
            )
        except Unreachable as error:
            return Retry(str(error), may_have_arrived=error.may_have_arrived, schedule=_once_more)
        text = answer.body.decode("utf-8-sig", errors="replace")
        outcome = _judge(answer, text[:KEPT_RESPONSE])
        if isinstance(outcome, Retry):
            outcome.schedule = _once_more
        elif isinstance(outcome, Sent):
            if len(answer.body) > LONGEST_ANSWER:
                reason = f"The answer is longer than {LONGEST_ANSWER:,} bytes."
                return Rejected(reason, code=outcome.code, response=outcome.response)
            outcome.result = {"code": answer.status, "body": text.replace("\0", "")}
        return outcome

    def _headers(self, message: Message, body: bytes) -> dict[str, str]:
        delivery, now = str(message.id), str(int(time.time()))
        headers = {
            **self._fixed_headers,
            "X-Rumbo-Delivery": delivery,
            "X-Rumbo-Event": quote(message.parts["event"], safe=" :/"),
            "X-Rumbo-Object": message.parts["object"] or "",
            "webhook-id": delivery,
            "webhook-timestamp": now,
        }
        if signer := self._signer:
            headers["X-Rumbo-Signature"] = signer.of_body(body)
            headers["webhook-signature"] = signer.standard(delivery, now, body)
            if (old := self.old_secret) and message.created_at < old.until:
                headers["X-Rumbo-Previous-Signature"] = old.signer.of_body(body)
                headers["webhook-signature"] += f" {old.signer.standard(delivery, now, body)}"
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
    def _signer(self) -> Signer | None:
        return Signer(self.secret) if self.secret else None

    @property
    def origin(self) -> URL:
        return URL(self.url).origin()

    @cached_property
    def _address(self) -> URL:
        """With its path and query exactly as given, since they may be signed."""
        typed = urlsplit(self.url)
        return _on_server_of(URL(self.url), typed.path, typed.query)


def climb_ladder(attempts: int, most: int) -> timedelta | None:
    if attempts >= most:
        return None
    return timedelta(minutes=RETRY_MINUTES[min(attempts, len(RETRY_MINUTES)) - 1])


def _once_more(attempts: int) -> timedelta | None:
    return timedelta(seconds=5) if attempts == 1 else None


def _judge(answer: Response, text: str) -> Outcome:
    code = answer.status
    if 200 <= code < 300:
        return Sent(code=code, response=text)
    failure = Throttled if code == 429 else Retry
    return failure(f"The receiver answered {code}.", answer.retry_after, code=code, response=text)


def _on_server_of(url: URL, path: str, query: str) -> URL:
    """Built from its parts and never parsed, so no path or query can name another server."""
    return URL.build(
        scheme=url.scheme,
        authority=url.raw_authority,
        path=quote(path or "/", safe=_AS_TYPED),
        query_string=quote(query, safe=_AS_TYPED),
        encoded=True,
    )


def _extended(base: URL, extension: str) -> URL:
    path, _, query = extension.partition("?")
    path = f"{base.raw_path.rstrip('/')}/{path.lstrip('/')}" if path else base.raw_path
    return _on_server_of(base, path, "&".join(filter(None, (base.raw_query_string, query))))
