"""Putting a task before its assignees: in the bell, by email and on WhatsApp."""

from collections.abc import Sequence
from datetime import timedelta

from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import load_routes
from rumbo.delivery.outbox import queue_messages
from rumbo.engine.members import Member
from rumbo.engine.messages import CAPTURE, Route, Send
from rumbo.engine.model import Json
from rumbo.engine.tasks import is_assignee
from rumbo.engine.templates import Content, HtmlTemplate, Template
from rumbo.members.hidden import hidden
from rumbo.members.members import load_members
from rumbo.notices.notices import Notice, lapse_notices, post_notices
from rumbo.tasks.tasks import Task
from rumbo.tasks.wording import description_for, label_for, words_for
from rumbo.web.links import make_token, public_url

LINK_PURPOSE = "decide"
BUTTON_PREFIX = "rumbo-task"
_LINK_LIFETIME = timedelta(days=30)
_STALE_AFTER = timedelta(days=3)
# WhatsApp's limits.
_MOST_BUTTONS, _LONGEST_BUTTON, _LONGEST_BODY = 3, 20, 1_024

_EMAIL = Content(
    {
        "subject": Template("{{ words.subject }}: {{ title }}"),
        "text": Template(
            "{{ title }}\n\n{{ description }}\n\n"
            "{% for option in options %}{{ option.label }}: {{ link }}?option={{ option.id }}\n"
            "{% endfor %}\n{{ words.explanation }}\n"
        ),
        "html": HtmlTemplate("""\
<div style="font-family:system-ui,sans-serif;max-width:560px;margin:auto;color:#212529">
<h2>{{ title }}</h2><p style="white-space:pre-wrap">{{ description }}</p><p>
{% for option in options %}<a href="{{ link }}?option={{ option.id }}" style="display:inline-block;
margin:0 8px 8px 0;padding:10px 20px;border-radius:6px;background:#364fc7;color:#fff;
text-decoration:none">{{ option.label }}</a>
{% endfor %}</p><p style="color:#666;font-size:13px">{{ words.explanation }}</p></div>"""),
    }
)


async def ask_assignees(tx: Tx, tasks: Sequence[Task]) -> None:
    """A task that is open to anyone waits in the inbox, and disturbs nobody."""
    tasks = [task for task in tasks if task.assigned_role or task.assigned_member]
    if not tasks:
        return
    members, routes = await load_members(tx), await load_routes(tx, set())
    notices, messages = [], []
    for task in tasks:
        email, whatsapp = _route(task, "email", routes), _route(task, "whatsapp", routes)
        assignees = [m for m in members if is_assignee(m, task.assigned_role, task.assigned_member)]
        # With nobody in the role, the task would otherwise wait unseen.
        for member in assignees or [member for member in members if member.is_admin]:
            notices.append(_notice(task, member))
            if email:
                messages.append(_email(tx, task, member, email.id))
            if whatsapp and member.phone:
                messages.append(_whatsapp_opening(tx, task, member, whatsapp.id))
    await post_notices(tx, notices)
    if messages:
        await queue_messages(tx, [(None, message) for message in messages])


async def ask_again(tx: Tx, tasks: Sequence[Task]) -> None:
    """For tasks that have changed hands, or whose record has changed."""
    await lapse_notices(tx, [task.subject for task in tasks])
    await ask_assignees(tx, tasks)


def _route(task: Task, channel: str, routes: dict[str, Route]) -> Route | None:
    oldest = next((route for route in routes.values() if route.channel == channel), None)
    if task.notify is None:
        return oldest
    return (oldest or routes.get(CAPTURE)) if channel in task.notify else None


def _notice(task: Task, member: Member) -> Notice:
    kind = "task.escalated" if task.escalated_at else "task.assigned"
    message, link = description_for(member, task)[:300], f"/tasks/{task.id}"
    return Notice(member.id, kind, task.title, message, link, task.subject, task.subscriber_id)


def _link(tx: Tx, task: Task, member: Member) -> str:
    expires_at = max(tx.now, task.due_at or tx.now) + _LINK_LIFETIME
    token = make_token(tx, LINK_PURPOSE, task.id, member.id, expires_at=expires_at)
    return public_url(tx, f"/decide/{token}")


def options_for(task: Task, member: Member) -> list[Json]:
    return [
        {"id": o["id"], "label": label_for(member, o["label"]), "comment": task.needs_comment(o)}
        for o in task.options
    ]


def _email(tx: Tx, task: Task, member: Member, connector_id: int) -> Send:
    values = {
        "title": task.title,
        "description": description_for(member, task),
        "options": options_for(task, member),
        "words": words_for(member),
    }
    values = _EMAIL.values(values) | hidden(tx, link=_link(tx, task, member))
    return _to_staff(Send("email", connector_id, member.email, content=_EMAIL, values=values))


def _whatsapp_opening(tx: Tx, task: Task, member: Member, connector_id: int) -> Send:
    """Only a template can start a conversation. Tapping its button brings the question."""
    template = tx.project.settings.whatsapp_task_template
    if template is None:
        return whatsapp_question(tx, task, member, connector_id)
    tap = {"type": "payload", "payload": _button_id(task, member, "show")}
    components = [
        {"type": "body", "parameters": [{"type": "text", "text": task.title}]},
        {"type": "button", "sub_type": "quick_reply", "index": "0", "parameters": [tap]},
    ]
    named = {"name": template.name, "language": {"code": template.language}}
    payload = {"template": named | {"components": components}}
    return _to_staff(Send("whatsapp", connector_id, member.phone, payload))


def _button_id(task: Task, member: Member, command: str) -> str:
    return f"{BUTTON_PREFIX} {task.id} {member.id} {command}"


def whatsapp_question(tx: Tx, task: Task, member: Member, connector_id: int) -> Send:
    """With buttons or, where the options do not fit them, with the member's link."""
    options = options_for(task, member)
    heading = f"{words_for(member)['subject']}: {task.title}"
    body = f"{heading}\n\n{description_for(member, task)}".strip()
    labels = {option["label"] for option in options if len(option["label"]) <= _LONGEST_BUTTON}
    if len(labels) < len(options) or len(options) > _MOST_BUTTONS:
        return whatsapp_link(tx, task, member, connector_id, body)
    buttons = {f"option {option['id']}": option["label"] for option in options}
    return whatsapp_text(task, member, connector_id, body, buttons)


def whatsapp_text(
    task: Task, member: Member, connector_id: int, body: str, buttons: dict[str, str] | None = None
) -> Send:
    payload: Json = {"body": body[:_LONGEST_BODY]}
    if buttons:
        payload["buttons"] = [
            {"id": _button_id(task, member, command), "title": title}
            for command, title in buttons.items()
        ]
    return _to_staff(Send("whatsapp", connector_id, member.phone, payload))


_WITH_LINK = Content({"body": Template("{{ text }}\n\n{{ invitation }}: {{ link }}")})


def whatsapp_link(tx: Tx, task: Task, member: Member, connector_id: int, body: str) -> Send:
    values = {"text": body[:_LONGEST_BODY], "invitation": words_for(member)["decide_here"]}
    values |= hidden(tx, link=_link(tx, task, member))
    return _to_staff(Send("whatsapp", connector_id, member.phone, None, _WITH_LINK, values))


def _to_staff(message: Send) -> Send:
    message.transactional, message.lifetime = True, _STALE_AFTER
    return message
