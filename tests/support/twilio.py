import base64
import hmac
import re
from urllib.parse import parse_qsl

from aiohttp import web

from tests.support.receiver import Receiver

TOKEN = "test-secret"


def twilio_error(status, code):
    return web.json_response({"code": code, "message": "No.", "status": status}, status=status)


class TwilioServer(Receiver):
    """Takes SMS as Twilio does. Replace `before_answer` to act while a send is in flight."""

    def __init__(self):
        super().__init__()
        self.messages, self.stopped, self.refusals = [], set(), []

    def connector(self, **config):
        own = {"account_sid": "AC1", "auth_token": TOKEN, "from_number": "+15005550006"}
        return {"type": "twilio", "config": own | {"base_url": self.url} | config}

    async def before_answer(self, message):
        return None

    async def respond(self, request):
        login = base64.b64decode(request.headers["Authorization"].removeprefix("Basic "))
        if login != f"AC1:{TOKEN}".encode():
            return twilio_error(401, 20003)
        if request.path == "/2010-04-01/Accounts/AC1.json":
            return web.json_response({"sid": "AC1", "status": "active"})
        if request.path != "/2010-04-01/Accounts/AC1/Messages.json":
            return twilio_error(404, 20404)
        form = dict(parse_qsl(request.body.decode()))
        if not re.fullmatch(r"\+\d{8,15}", form["To"]):
            return twilio_error(400, 21211)
        if len(form["Body"]) > 1600:
            return twilio_error(400, 21617)
        if form["To"] in self.stopped:
            return twilio_error(400, 21610)
        if self.refusals:
            return self.refusals.pop(0)
        self.messages.append(message := form | {"sid": f"SM{len(self.messages) + 1}"})
        answer = web.json_response({"sid": message["sid"], "status": "queued"}, status=201)
        other = await self.before_answer(message)
        return answer if other is None else other


def signed_form(url, token=TOKEN, **fields):
    """The arguments of a POST from Twilio."""
    signed = url + "".join(name + fields[name] for name in sorted(fields))
    signature = base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()
    return {"url": url, "data": fields, "headers": {"X-Twilio-Signature": signature}}
