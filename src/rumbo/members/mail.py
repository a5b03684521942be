"""The invitation and password reset emails, under the project's name."""

from functools import cache
from typing import NamedTuple

from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import load_routes
from rumbo.delivery.outbox import queue_messages
from rumbo.engine.members import Member
from rumbo.engine.messages import Route, Send
from rumbo.engine.templates import Content, HtmlTemplate, Template
from rumbo.members.hidden import hidden
from rumbo.members.links import LIFETIMES, Kind


class _Words(NamedTuple):
    subject: str
    body: str
    button: str
    note: str


_WORDS = {
    ("invitation", "en"): _Words(
        "Join {{ project }} on Rumbo",
        "Hello, {{ name }}. You have been invited to work on {{ project }}.",
        "Accept the invitation",
        "The link works once, for seven days. If you did not expect it, ignore this email.",
    ),
    ("invitation", "es"): _Words(
        "Únete a {{ project }} en Rumbo",
        "Hola, {{ name }}. Te han invitado a trabajar en {{ project }}.",
        "Aceptar la invitación",
        "El enlace sirve una vez, durante siete días. Si no lo esperabas, ignora este correo.",
    ),
    ("reset", "en"): _Words(
        "Choose a new password for {{ project }}",
        "Hello, {{ name }}. Someone asked to reset your password for {{ project }}.",
        "Choose a new password",
        "The link works once, for two hours. Until it is used, your password stays as it is.",
    ),
    ("reset", "es"): _Words(
        "Elige una contraseña nueva para {{ project }}",
        "Hola, {{ name }}. Alguien pidió restablecer tu contraseña de {{ project }}.",
        "Elegir una contraseña nueva",
        "El enlace sirve una vez, durante dos horas. Mientras no se use, tu contraseña no cambia.",
    ),
}
_PAGE = """<!doctype html>
<html lang="{language}">
<head><meta name="viewport" content="width=device-width, initial-scale=1"></head>
<body style="margin:0;padding:32px 12px;background:#f3f5f7;font:16px/1.5 Arial,sans-serif">
<table role="presentation" align="center" width="100%" style="max-width:520px">
<tr><td style="padding:0 0 16px;font-size:20px;font-weight:bold;color:#4f53d6">
{{{{ project }}}}</td></tr>
<tr><td style="padding:28px;background:#ffffff;border-radius:8px;color:#212529">
<p style="margin:0 0 24px">{words.body}</p>
<p style="margin:0 0 24px"><a href="{{{{ link }}}}" style="display:inline-block;padding:12px 20px;
background:#4f53d6;border-radius:6px;color:#ffffff;text-decoration:none">{words.button}</a></p>
<p style="margin:0;font-size:14px;color:#495057">{words.note}</p>
</td></tr>
<tr><td style="padding:16px 0 0;font-size:13px;color:#495057">Rumbo</td></tr>
</table></body></html>"""


@cache
def _content(kind: Kind, language: str) -> Content:
    words = _WORDS[kind, language]
    page = _PAGE.format(language=language, words=words)
    return Content({"subject": Template(words.subject), "html": HtmlTemplate(page)})


async def mail_route(tx: Tx) -> Route | None:
    """A test project's captured mail does not count: nobody could read the link there."""
    routes = await load_routes(tx, set())
    return next((route for route in routes.values() if route.channel == "email"), None)


async def mail_link(
    tx: Tx, route: Route, member: Member, kind: Kind, url: str, language: str | None
) -> None:
    """`language` is for a member who has not chosen one."""
    message = Send(
        "email",
        route.id,
        member.email,
        content=_content(kind, member.locale or language or "en"),
        values={"project": tx.project.name, "name": member.name} | hidden(tx, link=url),
        transactional=True,
        lifetime=LIFETIMES[kind],
    )
    await queue_messages(tx, [(None, message)])
