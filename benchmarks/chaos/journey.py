"""The journey under test, and the customer's application that keeps calling the API."""

import asyncio
import itertools
from uuid import uuid4

import httpx

from tests.support.documents import (
    act,
    branch,
    delay,
    email,
    goto,
    on_event,
    step,
    tag,
    where,
    workflow,
)

JOURNEY = workflow(
    step(
        "welcome",
        email("Welcome, {{ subscriber.name }}", connector="smtp"),
        delay(1, "seconds"),
        act("webhook.send", template='{"person": "{{ subscriber.external_id }}"}'),
        branch([where("subscriber.tags", "contains", "review")], "ask", "bye"),
    ),
    step(
        "ask",
        act("task.create", title="Review {{ subscriber.name }}"),
        branch([where("task.outcome", "eq", "approve")], "approve", "reject"),
    ),
    step("approve", tag("approve"), goto("bye")),
    step("reject", tag("reject"), goto("bye")),
    step("bye", email("Goodbye, {{ subscriber.name }}", connector="resend")),
    trigger=on_event("signed_up"),
)
# Decisions are made one request at a time, so only this many people need one.
_MOST_DECISIONS = 500


def _person(name, *tags):
    return {"external_id": name, "email": f"{name}@example.com", "name": name, "tags": tags}


class Customer:
    """Notes each request that Rumbo accepted. It repeats the others, as the SDKs do."""

    def __init__(self, api, dice):
        self.api, self.dice = api, dice
        self.audience, self.visitors, self.decisions = [], [], {}
        self.accepted = self.repeated = 0
        self.open = True

    async def insist(self, method, path, body=None, **query):
        headers = {"Idempotency-Key": str(uuid4())}
        while True:
            try:
                answer = await self.api.http.request(
                    method, f"/api{path}", json=body, headers=headers, params=query
                )
                if answer.status_code != 503:
                    assert answer.is_success, f"{method} {path}: {answer.text}"
                    self.accepted += method != "GET"
                    return answer.json()
            except httpx.TransportError:
                pass
            self.repeated += 1
            await asyncio.sleep(0.2)

    async def start_campaign(self, people):
        await self.api.publish(JOURNEY)
        self.audience = [f"p{n}" for n in range(people)]
        reviewed = set(self.dice.sample(self.audience, min(people // 20, _MOST_DECISIONS)))
        for first in range(0, people, 1000):
            batch = [
                _person(name, *["review"] * (name in reviewed))
                for name in self.audience[first : first + 1000]
            ]
            await self.insist("POST", "/subscribers/batch", {"subscribers": batch})
        await self.insist("POST", "/workflows/flow/executions", {"audience": {"all": True}})
        self.verdicts = {name: self.dice.choice(("approve", "reject")) for name in sorted(reviewed)}

    async def sign_up_visitors(self):
        """A trickle of people who enter by an event, in the urgent lanes."""
        for name in (f"v{n}" for n in itertools.count()):
            if not self.open:
                return
            await self.insist("POST", "/subscribers/batch", {"subscribers": [_person(name)]})
            await self.insist("POST", "/events", {"name": "signed_up", "subscriber": name})
            self.visitors.append(name)
            await asyncio.sleep(0.15)

    async def decide(self):
        while len(self.decisions) < len(self.verdicts):
            for task in (await self.insist("GET", "/tasks", status="pending"))["items"]:
                name = task["record_id"]
                assert name not in self.decisions, f"{name} has a second decision to make."
                verdict = {"outcome": self.verdicts[name]}
                await self.insist("POST", f"/tasks/{task['id']}/resolve", verdict)
                self.decisions[name] = verdict["outcome"]
            await asyncio.sleep(0.3)
