"""Plays the recipe in docs/n8n.md, and answers at its resume address as n8n's Wait node does."""

import hmac
import secrets
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.receiver import Receiver


@dataclass
class Execution:
    state: str = "running"
    # With the characters that a careless client would encode differently.
    signature: str = field(default_factory=lambda: f"{secrets.token_hex(8)}%2F%3D~")
    branch: str | None = None


class N8n(Receiver):
    def __init__(self, api, secret):
        super().__init__()
        self.api, self.secret, self.executions = api, secret, {}

    async def respond(self, request):
        path, _, query = request.path.partition("?")
        if path == "/webhook/orders":
            return await self._start(request.json)
        execution = self.executions.get(path.removeprefix("/webhook-waiting/"))
        if execution is None or request.method != "POST":
            return web.json_response({"message": "The execution does not exist."}, status=404)
        if query != f"signature={execution.signature}":
            return web.json_response({"error": "Invalid token"}, status=401)
        if execution.state != "waiting":
            words = "is running already" if execution.state == "running" else "has finished already"
            return web.json_response({"message": f"The execution {words}."}, status=409)
        expected = hmac.new(self.secret.encode(), request.body, "sha256").hexdigest()
        is_signed = request.headers["X-Rumbo-Signature"] == f"sha256={expected}"
        execution.state = "finished"
        execution.branch = (request.json["data"]["outcome"] or "fallback") if is_signed else None
        return web.json_response({"message": "Workflow was started"})

    async def _start(self, body):
        id = str(len(self.executions) + 1)
        execution = self.executions[id] = Execution()
        task = {
            "title": f"Approve order {body['recordId']}",
            "object": body["object"],
            "record_id": body["recordId"],
            "assigned_role": "manager",
            "due_in_minutes": 1440,
            "escalate_after_minutes": 0,
            "callback_url": f"{self.url}/webhook-waiting/{id}?signature={execution.signature}",
            "callback_secret": self.secret,
            "correlation_id": id,
        }
        await self.api.post("/tasks", task)
        return web.json_response({"message": "Workflow was started"})
