import hmac
import json
import time
from urllib.parse import parse_qsl

from aiohttp import web

from tests.support.receiver import Receiver

KEY, WEBHOOK_SECRET = "sk_test_1", "whsec_test"


def _error(status, message):
    return web.json_response(
        {"error": {"type": "invalid_request_error", "message": message}}, status=status
    )


class Stripe(Receiver):
    """Checkout, the portal and subscriptions, as Stripe's API has them."""

    def __init__(self):
        super().__init__()
        self.sessions, self.subscriptions = {}, {}

    async def respond(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401, "Invalid API key")
        if request.method == "GET":
            found = self.subscriptions.get(request.path.removeprefix("/v1/subscriptions/"))
            return web.json_response(found) if found else _error(404, "No such subscription")
        needed = {
            "/v1/checkout/sessions": (
                "mode",
                "line_items[0][price]",
                "line_items[0][quantity]",
                "success_url",
            ),
            "/v1/billing_portal/sessions": ("customer",),
        }[request.path]
        if missing := [name for name in needed if name not in form]:
            return _error(400, f"Missing {missing[0]}")
        url = f"{self.url}/session/{len(self.sessions)}"
        self.sessions[url] = form
        return web.json_response({"id": f"cs_{len(self.sessions)}", "url": url})

    def pay(self, url):
        """The customer completes that checkout."""
        form, number = self.sessions[url], len(self.subscriptions)
        item = {"price": {"id": form["line_items[0][price]"]}, "current_period_end": 1_900_000_000}
        subscription = self.subscriptions[f"sub_{number}"] = {
            "id": f"sub_{number}",
            "object": "subscription",
            "status": "active",
            "customer": form.get("customer", f"cus_{number}"),
            "created": 1_800_000_000 + number,
            "metadata": {"project": form["subscription_data[metadata][project]"]},
            "items": {"object": "list", "data": [item]},
        }
        return subscription

    def event(self, kind, about, secret=WEBHOOK_SECRET, age=0):
        """The arguments of the request that Stripe would make."""
        body = json.dumps(
            {"id": "evt_1", "object": "event", "type": kind, "data": {"object": about}}
        )
        at = int(time.time()) - age
        signature = hmac.new(secret.encode(), f"{at}.{body}".encode(), "sha256").hexdigest()
        headers = {"Stripe-Signature": f"t={at},v1={signature}", "Content-Type": "application/json"}
        return {"url": "/stripe/webhook", "content": body, "headers": headers}
