"""The workflows that a new system project starts with. From then on they are the operator's."""

from rumbo.db.runtime import Runtime
from rumbo.engine.model import Json
from rumbo.errors import Conflict
from rumbo.projects.projects import CreatedProject, NewProject, create_project
from rumbo.projects.system import SYSTEM_PROJECT, system_alone
from rumbo.workflows.publishing import publish, save_draft

_PAGE = """<div style="max-width:520px;margin:auto;font:16px/1.5 Arial,sans-serif;color:#212529">
<p style="font-size:20px;font-weight:bold;color:#4c4fd0">{{{{ trigger.data.platform }}}}</p>
<p>{body}</p>
<p><a href="{link}" style="display:inline-block;padding:12px 20px;border-radius:6px;
background:#4c4fd0;color:#ffffff;text-decoration:none">{button}</a></p>
</div>"""
_PROJECT = "{{ trigger.data.project }}"
_LINK = "{{ trigger.data.link }}"
_PLAN_PAGE = "{{ trigger.data.console }}/settings/plan?project={{ trigger.data.project_id }}"


def _email(subject: str, body: str, button: str, link: str) -> Json:
    html = _PAGE.format(body=body, button=button, link=link)
    config = {"subject": subject, "html": html, "transactional": True}
    return {"action_type": "comms.send_email", "config": config}


def _alert(text: str) -> Json:
    return {"action_type": "chat.post", "config": {"text": text}}


_ISSUE = {
    "action_type": "github.create_issue",
    "config": {
        "title": "{{ trigger.data.subject }}",
        "body": "From: {{ trigger.data.member }}\n"
        f"Project: {_PROJECT} ({{{{ trigger.data.project_id }}}})\n\n"
        "{{ trigger.data.message }}",
        "labels": ["support"],
    },
}

# By the event that starts each: its name and its one action.
_WORKFLOWS = {
    "sign_up_requested": (
        "Sign-up: verify the address",
        _email(
            "Confirm your address for {{ trigger.data.platform }}",
            "The link works once, for a day. If you did not ask for it, ignore this email.",
            *("Confirm and choose a password", _LINK),
        ),
    ),
    "member_invited": (
        "Sign-in: invitation",
        _email(
            f"Join {_PROJECT} on {{{{ trigger.data.platform }}}}",
            f"You have been invited to work on {_PROJECT}. The link works once, for seven days.",
            *("Accept the invitation", _LINK),
        ),
    ),
    "password_reset_requested": (
        "Sign-in: new password",
        _email(
            f"Choose a new password for {_PROJECT}",
            "The link works once, for two hours. Until it is used, your password stays as it is.",
            *("Choose a new password", _LINK),
        ),
    ),
    "signed_up": (
        "Customers: welcome",
        _email(
            "Welcome to {{ trigger.data.platform }}",
            f"{_PROJECT} is ready. Add a connector, and build your first journey.",
            *("Open the console", "{{ trigger.data.console }}/"),
        ),
    ),
    "limit_near": (
        "Customers: near a limit",
        _email(
            f"{_PROJECT} is close to a limit",
            "It uses {{ trigger.data.used }} of its {{ trigger.data.limit }} "
            "{{ trigger.data.measure }}. At the limit new work waits, and nothing is deleted.",
            *("See the plan", _PLAN_PAGE),
        ),
    ),
    "payment_failed": (
        "Customers: payment failed",
        _email(
            f"The payment for {_PROJECT} failed",
            "It will be tried again. To keep your plan, please check your card.",
            *("See the plan", _PLAN_PAGE),
        ),
    ),
    "connector_broken": (
        "Alert: broken connector",
        _alert(
            f"{_PROJECT}: {{{{ trigger.data.connector }}}} is broken. {{{{ trigger.data.error }}}}"
        ),
    ),
    "backlog_growing": (
        "Alert: growing backlog",
        _alert(
            f"{_PROJECT}: messages have been waiting for {{{{ trigger.data.minutes }}}} minutes."
        ),
    ),
    "support_requested": ("Support: open an issue", _ISSUE),
}


async def create_system_project(runtime: Runtime) -> CreatedProject:
    async with system_alone(runtime) as existing:
        if existing:
            raise Conflict("The system project exists already.")
    new = NewProject(name="System", timezone="UTC")
    project = await create_project(runtime, new, SYSTEM_PROJECT)
    async with runtime.transaction(SYSTEM_PROJECT) as tx:
        for event, (name, action) in _WORKFLOWS.items():
            trigger = {"type": "event", "event": event}
            document = {
                "name": name,
                "trigger": trigger,
                "steps": [{"id": "tell", "actions": [action]}],
            }
            await save_draft(tx, event, document)
            await publish(tx, event)
    return project
