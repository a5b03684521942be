import json
import math
import re
import time
from datetime import UTC, datetime
from uuid import uuid4

from aiohttp import web
from standardwebhooks import Webhook

from tests.support.receiver import Receiver

SECRET = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"


def resend_error(status, name, message="Something.", headers=None):
    body = {"statusCode": status, "name": name, "message": message}
    return web.json_response(body, status=status, headers=headers)


class ResendServer(Receiver):
    """Batches, with Resend's limits and idempotency. Replace `after` to change what is answered."""

    def __init__(self, per_second=10):
        super().__init__()
        self.per_second, self.times = per_second, []
        self.emails, self.by_key, self.refusals, self.throttled = [], {}, [], 0

    @property
    def recipients(self):
        return sorted(email["to"][0] for email in self.emails)

    def connector(self, **config):
        own = {"api_key": "re_good", "from_address": "hi@example.com", "webhook_secret": SECRET}
        return {"type": "resend", "config": own | {"base_url": self.url} | config}

    async def after(self, answer):
        """Called once the emails have been taken."""
        return answer

    async def respond(self, request):
        assert request.headers["User-Agent"]
        if request.headers["Authorization"] != "Bearer re_good":
            return resend_error(403, "invalid_api_key")
        if request.path == "/domains":
            return web.json_response({"data": [{"name": "example.com", "status": "verified"}]})
        assert (request.method, request.path) == ("POST", "/emails/batch")
        now = time.monotonic()
        self.times = [at for at in self.times if at > now - 1]
        if len(self.times) >= self.per_second:
            self.throttled += 1
            wait = str(math.ceil(self.times[0] + 1 - now))
            return resend_error(429, "rate_limit_exceeded", headers={"retry-after": wait})
        self.times.append(now)
        if self.refusals:
            return self.refusals.pop(0)
        key = request.headers["Idempotency-Key"]
        if key not in self.by_key:
            if (refusal := self._refuse_batch(request)) is not None:
                return refusal
            self.by_key[key] = request.body, self._take(request.json)
        body, answer = self.by_key[key]
        if body != request.body:
            return resend_error(409, "invalid_idempotent_request")
        left = {
            "ratelimit-remaining": str(self.per_second - len(self.times)),
            "ratelimit-reset": "1",
        }
        return await self.after(web.json_response(answer, headers=left))

    def _refuse_batch(self, request):
        emails = request.json
        if any(not email["from"].rstrip(">").endswith("@example.com") for email in emails):
            return resend_error(403, "validation_error", "The domain is not verified.")
        is_strict = request.headers.get("x-batch-validation") != "permissive"
        if not 1 <= len(emails) <= 100 or (is_strict and any(map(_fault, emails))):
            return resend_error(422, "validation_error")
        return None

    def _take(self, emails):
        taken = [email | {"id": str(uuid4())} for email in emails if not _fault(email)]
        self.emails += taken
        errors = [{"index": n, "message": _fault(e)} for n, e in enumerate(emails) if _fault(e)]
        return {"data": [{"id": email["id"]} for email in taken], "errors": errors}


def _fault(email):
    if not email["to"][0].isascii():
        return "Invalid `to` field."
    if not email.get("subject") or "\n" in email["subject"]:
        return "Invalid `subject` field."
    if not all(re.fullmatch(r"[\w-]{1,256}", text) for t in email["tags"] for text in t.values()):
        return "Invalid tag."
    return None


def signed_event(kind, email, secret=SECRET, at=None, tags=True, **data):
    """The arguments of the POST with which Resend reports on an email."""
    about = {"email_id": email["id"], "to": email["to"], **data}
    if tags:
        about["tags"] = {tag["name"]: tag["value"] for tag in email["tags"]}
    body, id, at = json.dumps({"type": kind, "data": about}), f"msg_{uuid4().hex}", at or _now()
    headers = {
        "svix-id": id,
        "svix-timestamp": str(int(at.timestamp())),
        "svix-signature": Webhook(secret).sign(id, at, body),
        "content-type": "application/json",
    }
    return {"content": body, "headers": headers}


def _now():
    return datetime.now(UTC)
