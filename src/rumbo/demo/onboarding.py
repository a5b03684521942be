"""An app's onboarding: a welcome, and the next morning a tip that depends on the plan."""

from itertools import cycle

from rumbo.demo.client import Client
from rumbo.engine.model import Json

_NAMES = ("Ana", "Bruno", "Carmen", "Diego", "Elena", "Felipe", "Gloria", "Hugo", "Inés", "Jorge")
_ZONES = ("America/Guatemala", "Europe/Madrid", "America/Mexico_City", "America/Bogota")
_PLANS = ("free", "free", "pro", "free", "team", "pro", "free")


def _email(subject: str, body: str) -> Json:
    html = f"<p>Hello {{{{ subscriber.name | default: 'there' }}}},</p><p>{body}</p>"
    return {"action_type": "comms.send_email", "config": {"subject": subject, "html": html}}


def _tip(plan: str, subject: str, body: str) -> Json:
    rejoin = {"action_type": "flow.goto_step", "config": {"target_step_id": "finish"}}
    return {"id": plan, "actions": [_email(subject, body), rejoin]}


def _on_plan(plan: str) -> Json:
    condition = {"field": "subscriber.attributes.plan", "operator": "eq", "value": plan}
    return {"conditions": [condition], "goto_step_id": plan}


_ONBOARDING = {
    "name": "Onboarding",
    "trigger": {"type": "event", "event": "signed_up"},
    "steps": [
        {
            "id": "welcome",
            "actions": [
                _email("Welcome aboard", "Your account is ready."),
                {"action_type": "flow.wait_until", "config": {"time": "09:00"}},
                {
                    "action_type": "flow.switch",
                    "config": {
                        "cases": [_on_plan("team"), _on_plan("pro")],
                        "default_step_id": "free",
                    },
                },
            ],
        },
        _tip("team", "Invite your colleagues", "Your plan has ten seats."),
        _tip("pro", "Three things that Pro unlocks", "Reports, exports and reminders."),
        _tip("free", "Getting started", "Most people begin by adding a first project."),
        {
            "id": "finish",
            "actions": [
                {"action_type": "flow.delay", "config": {"duration": 3, "unit": "days"}},
                {"action_type": "subscriber.tag", "config": {"add": ["onboarded"]}},
            ],
        },
    ],
}


async def start_onboarding(api: Client) -> None:
    people = [
        {
            "external_id": f"customer-{number}",
            "email": f"customer-{number}@example.com",
            "name": name,
            "timezone": zone,
            "attributes": {"plan": plan},
        }
        for number, name, zone, plan in zip(
            range(1, 121), cycle(_NAMES), cycle(_ZONES), cycle(_PLANS)
        )
    ]
    await api.post("/subscribers/batch", {"subscribers": people})
    await api.publish("onboarding", _ONBOARDING)
    events = [{"name": "signed_up", "subscriber": person["external_id"]} for person in people]
    await api.post("/events/batch", {"events": events})
