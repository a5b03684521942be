"""A stand-in for WhatsApp's Cloud API, which enforces its documented limits, and its webhooks."""

import hmac
import itertools
import json
import re
import time

from aiohttp import web

from tests.support.receiver import Receiver

NUMBER_ID, ACCOUNT_ID, TOKEN, APP_SECRET, VERIFY_TOKEN = "8001", "7001", "token", "secret", "verify"
_ids = itertools.count(1)


class Refused(Exception):
    def __init__(self, code, details=""):
        self.code, self.details = code, details


def template(name, text, *components, language="es", status="APPROVED"):
    parts = [{"type": "BODY", "text": text}, *components]
    fields = {"name": name, "language": language, "status": status, "category": "UTILITY"}
    return fields | {"components": parts}


def envelope(field="messages", number_id=NUMBER_ID, **value):
    value = {"messaging_product": "whatsapp", "metadata": {"phone_number_id": number_id}, **value}
    entry = {"id": ACCOUNT_ID, "changes": [{"field": field, "value": value}]}
    return {"object": "whatsapp_business_account", "entry": [entry]}


def message(sender="50255550101", user_id=None, ago=0, **content):
    """`content` is its type with that type's object, and any other fields."""
    who = {"from": sender, "from_user_id": user_id}
    return {
        **{name: value for name, value in who.items() if value},
        "id": f"wamid.IN{next(_ids)}",
        "timestamp": str(int(time.time() - ago)),
        "type": next(iter(content)),
        **content,
    }


def signed(body):
    raw = json.dumps(body).encode()
    signature = hmac.digest(APP_SECRET.encode(), raw, "sha256").hex()
    return raw, {"X-Hub-Signature-256": f"sha256={signature}", "Content-Type": "application/json"}


def _within(text, limit):
    if not 0 < len(text) <= limit:
        raise Refused(131009, f"A text has {len(text)} characters.")


class WhatsApp(Receiver):
    """`sent` holds what it accepted, each with its `id`. `refusals` are codes to answer next."""

    def __init__(self):
        super().__init__()
        self.sent, self.refusals, self.templates = [], [], []
        self.windows = set()
        self.before_answering = None
        self.wa_ids, self.files = {}, {}
        self._booked_until = {}

    async def connect(self, api, key="whatsapp", **config):
        config = {
            "access_token": TOKEN,
            "phone_number_id": NUMBER_ID,
            "business_account_id": ACCOUNT_ID,
            "app_secret": APP_SECRET,
            "verify_token": VERIFY_TOKEN,
            "base_url": f"{self.url}/v26.0",
        } | config
        saved = await api.put(f"/connectors/{key}", {"type": "whatsapp", "config": config})
        self.throughput = 1000 if config.get("rate_per_second", 80) != 80 else 80
        self.api, self.inbound_url = api, saved["inbound_url"]
        return self

    @property
    def texts(self):
        return [
            one["template"]["name"]
            if one["type"] == "template"
            else one.get("text", {}).get("body") or one["interactive"]["body"]["text"]
            for one in self.sent
        ]

    async def post(self, body):
        raw, headers = signed(body)
        answer = await self.api.http.post(self.inbound_url, content=raw, headers=headers)
        assert answer.status_code == 200, answer.text

    async def deliver(self, *messages, name="Ana"):
        contacts = [
            {
                "profile": {"name": name},
                "wa_id": one.get("from"),
                "user_id": one.get("from_user_id"),
            }
            for one in messages
        ]
        self.windows |= {f"+{one.get('from')}" for one in messages}
        self.windows |= {one["from_user_id"] for one in messages if "from_user_id" in one}
        await self.post(envelope(contacts=contacts, messages=messages))

    async def say(self, text, **who):
        await self.deliver(message(text={"body": text}, **who))
        await self.api.settle()

    async def tap(self, button_id, on=None, settle=True, **who):
        """`on` is one of `sent`; by default, the last."""
        on = on or self.sent[-1]
        buttons = (one["reply"] for one in on["interactive"]["action"]["buttons"])
        button = next(one for one in buttons if one["id"] == button_id)
        choice = {"type": "button_reply", "button_reply": button}
        await self.deliver(message(interactive=choice, context={"id": on["id"]}, **who))
        if settle:
            await self.api.settle()

    async def report(self, sent, status, code=None):
        update = {"id": sent["id"], "status": status, "timestamp": str(int(time.time()))}
        update["biz_opaque_callback_data"] = sent["biz_opaque_callback_data"]
        await self.post(
            envelope(statuses=[update | ({"errors": [{"code": code}]} if code else {})])
        )

    async def respond(self, request):
        try:
            if request.headers.get("Authorization") != f"Bearer {TOKEN}":
                raise Refused(190)
            if request.path.startswith(f"/v26.0/{ACCOUNT_ID}/message_templates?"):
                return web.json_response(self._page_of_templates(request.path))
            if request.method == "GET":
                return self._fetch(request.path.rpartition("/")[2], request.path)
            if (request.method, request.path) != ("POST", f"/v26.0/{NUMBER_ID}/messages"):
                raise Refused(100, "Unknown path.")
            self._check(body := request.json)
        except Refused as refused:
            error = {"code": refused.code, "error_data": {"details": refused.details}}
            return web.json_response({"error": error}, status=400)
        self.sent.append(accepted := body | {"id": f"wamid.OUT{next(_ids)}"})
        if self.before_answering:
            await self.before_answering(accepted)
        to = body.get("to", "")
        contacts = [{"input": to, "wa_id": self.wa_ids.get(to, to[1:])}] if to else []
        return web.json_response({"contacts": contacts, "messages": [{"id": accepted["id"]}]})

    def _fetch(self, id, path):
        if id == NUMBER_ID:
            return web.json_response({"id": id})
        if id not in self.files:
            raise Refused(100, "The object does not exist.")
        mime_type, content = self.files[id]
        if path.startswith("/files/"):
            return web.Response(body=content)
        return web.json_response({"url": f"{self.url}/files/{id}", "mime_type": mime_type})

    def _page_of_templates(self, path):
        first = int(found[1]) if (found := re.search(r"after=(\d+)", path)) else 0
        approved = [one for one in self.templates if one["status"] == "APPROVED"]
        paging = {"cursors": {"after": str(first + 100)}}
        if first + 100 < len(approved):
            paging["next"] = "more"
        return {"data": approved[first : first + 100], "paging": paging}

    def _check(self, body):
        if self.refusals:
            raise Refused(self.refusals.pop(0))
        if body["messaging_product"] != "whatsapp" or not body.get("to", "+").startswith("+"):
            raise Refused(100)
        _within(body["biz_opaque_callback_data"], 512)
        self._spend(None, 1 / self.throughput, self.throughput, 130429)
        self._spend(body.get("to", body.get("recipient")), 6, 45, 131056)
        if body["type"] == "template":
            return self._check_template(body["template"])
        if body.get("to", body.get("recipient")) not in self.windows:
            raise Refused(131047)
        if body["type"] == "text":
            return _within(body["text"]["body"], 4096)
        interactive = body["interactive"]
        for part, limit in (("body", 1024), ("header", 60), ("footer", 60)):
            if part in interactive:
                _within(interactive[part]["text"], limit)
        buttons = [one["reply"] for one in interactive["action"]["buttons"]]
        _within(buttons, 3)
        for name, limit in (("title", 20), ("id", 256)):
            if len({one[name] for one in buttons}) < len(buttons):
                raise Refused(131009, f"Duplicate button {name}")
            for one in buttons:
                _within(one[name], limit)
        return None

    def _spend(self, who, seconds, burst, code):
        """One message every so many seconds, and a burst that is borrowed from later."""
        now = time.monotonic()
        until = max(self._booked_until.get(who, now), now) + seconds
        if until - now > seconds * burst:
            raise Refused(code)
        self._booked_until[who] = until

    def _check_template(self, wanted):
        key = (wanted["name"], wanted["language"]["code"], "APPROVED")
        found = [
            one for one in self.templates if (one["name"], one["language"], one["status"]) == key
        ]
        if not found:
            raise Refused(132001)
        given = [
            p for c in wanted.get("components", ()) if c["type"] == "body" for p in c["parameters"]
        ]
        if len(given) != len(set(re.findall(r"\{\{\w+\}\}", found[0]["components"][0]["text"]))):
            raise Refused(132000)
        if any(not one["text"] or re.search(r"[\n\t]| {5}", one["text"]) for one in given):
            raise Refused(132018)
