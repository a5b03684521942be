import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache
from typing import Annotated, Any
from urllib.parse import quote, urlencode

import orjson
from cachetools import LRUCache
from google.auth import crypt, jwt
from pydantic import BeforeValidator, SecretStr, field_validator
from yarl import URL

from rumbo.engine.model import Json, widget
from rumbo.providers.answers import json_of, no_answer
from rumbo.providers.base import (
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
from rumbo.providers.network import Network, Response, Unreachable, WebAddress

_FCM = "https://fcm.googleapis.com"
_GOOGLE_TOKENS = "https://oauth2.googleapis.com/token"
_SCOPE = "https://www.googleapis.com/auth/firebase.messaging"
_SECONDS = 15
_RENEW_EARLY_SECONDS = 240
_QUOTA_WAIT = timedelta(seconds=60)
_MAX_PAYLOAD_BYTES = 4_096


@dataclass(frozen=True)
class _Account:
    project_id: str
    email: str
    token_uri: str | None
    signer: crypt.Signer


# Loading a private key takes tens of milliseconds, and a connector is read for every lease.
@lru_cache(maxsize=256)
def _read_account(text: str) -> _Account:
    try:
        info = orjson.loads(text)
        project_id, email = str(info["project_id"]), str(info["client_email"])
        signer = crypt.RSASigner.from_service_account_info(info)  # type: ignore[no-untyped-call]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ValueError(
            "Give the JSON file of a service account's key, "
            "with its project_id, client_email and private_key."
        ) from None
    return _Account(project_id, email, info.get("token_uri"), signer)


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return orjson.dumps(value).decode()
    return value.removeprefix("\ufeff") if isinstance(value, str) else value


class Fcm(Provider):
    """Push notifications to Android, iOS and the web, through your Firebase project."""

    provider_type = "fcm"
    label = "Firebase Cloud Messaging"
    channel = "push"

    service_account: Annotated[Secret, BeforeValidator(_as_text), widget("secret-file")]
    """The JSON key file, from the Firebase console: Project settings, Service accounts."""
    base_url: WebAddress | None = None
    """Replaces Google's address. Only with this is the key file's `token_uri` followed."""

    @field_validator("service_account")
    @classmethod
    def _can_sign(cls, key_file: SecretStr) -> SecretStr:
        _read_account(key_file.get_secret_value())
        return key_file

    def open(self, network: Network) -> AbstractAsyncContextManager[Sender]:
        return nullcontext(_Client(self, network).send)

    async def check(self, network: Network) -> Outcome:
        return await _Client(self, network).ask_for_token() or Sent()


@dataclass
class _Access:
    headers: dict[str, str] = field(default_factory=dict)
    renew_at: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


_accesses: LRUCache[tuple[_Account, URL], _Access] = LRUCache(maxsize=1_000)


class _Client:
    def __init__(self, config: Fcm, network: Network) -> None:
        self.network = network
        self.account = _read_account(config.service_account.get_secret_value())
        base = (config.base_url or _FCM).rstrip("/")
        self.url = URL(f"{base}/v1/projects/{quote(self.account.project_id, '')}/messages:send")
        own = config.base_url and (self.account.token_uri or f"{base}/token")
        self.token_url = URL(own or _GOOGLE_TOKENS)
        self.access = _accesses.setdefault((self.account, self.token_url), _Access())
        self.refusal: Broken | Throttled | None = None

    async def send(self, message: Message) -> Outcome:
        payload = _payload(message.parts)
        if (size := len(orjson.dumps(payload))) > _MAX_PAYLOAD_BYTES:
            return Rejected(f"A push takes at most {_MAX_PAYLOAD_BYTES:,} bytes; this is {size:,}.")
        if (link := message.parts.get("link", "")).startswith("https://"):
            payload["webpush"] = {"fcm_options": {"link": link}}
        body = orjson.dumps({"message": {message.parts["kind"]: message.address, **payload}})
        for may_renew in (True, False):
            if self.access.renew_at < time.monotonic() and (refusal := await self._sign_in()):
                return refusal
            headers = self.access.headers
            try:
                answer = await self.network.request(
                    "POST", self.url, headers, body, seconds=_SECONDS, keep=20_000
                )
            except Unreachable as error:
                return no_answer(error)
            if answer.status == 200:
                return Sent(code=200)
            outcome = _refusal(answer)
            if not (may_renew and answer.status == 401 and type(outcome) is Broken):
                break
            if self.access.headers is headers:
                self.access.renew_at = 0
        return outcome

    async def _sign_in(self) -> Broken | Throttled | None:
        """Of all the sends that wait here, one asks."""
        async with self.access.lock:
            if self.access.renew_at < time.monotonic() and not self.refusal:
                self.refusal = await self.ask_for_token()
        return self.refusal

    async def ask_for_token(self) -> Broken | Throttled | None:
        now = int(time.time())
        claims = {"iss": self.account.email, "scope": _SCOPE, "aud": _GOOGLE_TOKENS}
        assertion = jwt.encode(  # type: ignore[no-untyped-call]
            self.account.signer, claims | {"iat": now, "exp": now + 3_600}
        )
        form = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}
        try:
            answer = await self.network.request(
                "POST",
                self.token_url,
                {"Content-Type": "application/x-www-form-urlencoded"},
                urlencode(form).encode(),
                seconds=_SECONDS,
            )
        except Unreachable as error:
            return Broken(str(error))
        said = json_of(answer)
        if answer.status in (408, 429) or answer.status >= 500:
            return Throttled(f"Google's sign-in answered {answer.status}.", answer.retry_after)
        if answer.status != 200 or "access_token" not in said:
            cause = said.get("error_description") or said.get("error") or answer.status
            return Broken(f"Google refused the service account: {cause}", code=answer.status)
        self.access.headers = {
            "Authorization": f"Bearer {said['access_token']}",
            "Content-Type": "application/json",
        }
        lifetime = float(said.get("expires_in", 3_600))
        self.access.renew_at = time.monotonic() + max(lifetime - _RENEW_EARLY_SECONDS, lifetime / 2)
        return None


def _payload(parts: Json) -> Json:
    payload: Json = {
        "notification": {
            name: parts[name] for name in ("title", "body", "image") if parts.get(name)
        }
    }
    link = {"link": parts["link"]} if parts.get("link") else {}
    if data := link | parts.get("data", {}):
        payload["data"] = data
    if parts.get("image"):
        # iOS shows an image only if the app's extension may change the notification.
        payload["apns"] = {"payload": {"aps": {"mutable-content": 1}}}
    return payload


def _refusal(answer: Response) -> Outcome:
    """Goes by codes alone: Google rewords its messages."""
    status, error = answer.status, json_of(answer).get("error")
    error = error if isinstance(error, dict) else {}
    details = error.get("details", ())
    code = next((detail["errorCode"] for detail in details if "errorCode" in detail), None)
    fields = [fault.get("field") for one in details for fault in one.get("fieldViolations", ())]
    said = f"FCM answered {code or status}: {error.get('message', 'no details')}"[:500]
    if code == "UNREGISTERED" or (status == 400 and fields in (["message.token"], ["message.fid"])):
        return Rejected(f"The device is gone. {said}", dead_address=True, code=status)
    if status == 429:
        return Throttled(said, answer.retry_after or _QUOTA_WAIT, code=status)
    # With a code, a 401 or 403 is about one platform or one token, and others still get through.
    if status == 400 or (code and status < 500):
        return Rejected(said, code=status)
    if status in (401, 403):
        return Broken(said, code=status)
    return Retry(said, answer.retry_after, code=status)
