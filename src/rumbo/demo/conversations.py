"""A furniture shop on WhatsApp: leads are qualified and shared out, and invoices followed up."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from rumbo.demo.client import Client
from rumbo.engine.model import Json
from rumbo.members.accounts import DEMO_EMAIL

_SELLERS = {
    "lucia@example.com": "Lucía",
    "mateo@example.com": "Mateo",
    "noemi@example.com": "Noemí",
}
_MAY = ["chats:read", "chats:write", "crm:read", "subscribers:read"]
_BUY = {"text": "Quiero comprar", "button_id": "ventas"}
_HELP = {"text": "Necesito ayuda", "button_id": "soporte"}
_PHONES = {
    name: f"+5025555020{number}"
    for number, name in enumerate(("Rosa", "Tomás", "Irene", "Valeria", "Julio", "Wilmer"), start=1)
}

# A text is the contact's, and a list holds the shop's own.
_Script = dict[str, list[str | Json | list[str]]]
_EARLIER: _Script = {
    "Rosa": [
        *("Buenas tardes", _BUY, "Les compré una mesa. ¿Tienen sillas a juego?"),
        ["Sí, de cedro, a Q475 cada una y con envío incluido."],
        "Perfecto, paso a verlas.",
    ],
    "Tomás": [
        *("Hola", "¿Qué precio tiene otro sillón verde como el mío?"),
        ["Está a Q1,899.50, y nos quedan dos."],
        "Apárteme uno, por favor.",
    ],
    "Irene": ["Buen día", _BUY, "¿Hacen libreras a la medida?"],
}
_TODAY: _Script = {
    "Valeria": ["Hola, una consulta", _HELP, "Mi pedido no ha llegado."],
    "Julio": ["Buenos días", _BUY, "Necesito ocho sillas para una oficina."],
    "Wilmer": ["Buenos días"],
}
_INVOICES = {
    "F-2458": {"total": "4250.00", "customer_name": "Rosa", "customer_phone": "5555-0201"},
    "F-2459": {"total": "1899.50", "customer_name": "Tomás", "customer_phone": "5555-0202"},
    # Not a subscriber, so the morning's run lists it as unmatched.
    "F-2460": {"total": "320.00", "customer_name": "Hotel Mirador", "customer_phone": "5555-0299"},
}


async def start_conversations(api: Client) -> None:
    await api.put("/roles/seller", {"description": "Answers leads", "permissions": _MAY})
    for email, name in _SELLERS.items():
        await api.put(f"/members/{email}", {"name": name, "roles": ["seller"]})
    await _publish_the_menu(api)
    await _play(api, _EARLIER)
    await _follow_up_next_morning(api)
    await _play(api, _TODAY)


async def _publish_the_menu(api: Client) -> None:
    """Requests for help go to whoever is looking at the demo, so that their bell rings."""
    use = {"key": "qualify-lead", "sellers": list(_SELLERS)}
    await api.post("/workflow-templates/qualify-lead/drafts", use)
    draft = (await api.get("/workflows/qualify-lead"))["draft"]
    owner = await api.get(f"/members/{DEMO_EMAIL}")
    draft["steps"][-1]["actions"][0]["config"]["recipient_employee_ids"] = [owner["id"]]
    await api.publish("qualify-lead", draft)


async def _play(api: Client, script: _Script) -> None:
    for turn in range(max(map(len, script.values()))):
        for name, lines in script.items():
            for line in lines[turn : turn + 1]:
                await _say(api, name, line)
        await api.post("/clock", {"advance_seconds": 120})


async def _say(api: Client, name: str, line: str | Json | list[str]) -> None:
    if isinstance(line, list):
        chat = (await api.get(f"/simulator/chat?phone=%2B{_PHONES[name][1:]}"))["chat"]
        reply = {"text": line[0], "member": chat["assignee"]["email"]}
        await api.post(f"/chats/{chat['id']}/messages", reply)
    else:
        message = {"text": line} if isinstance(line, str) else line
        await api.post("/simulator/messages", {"phone": _PHONES[name], "name": name, **message})


async def _follow_up_next_morning(api: Client) -> None:
    await api.post("/workflow-templates/invoice-follow-up/drafts", {"key": "invoices"})
    for key in ("invoices-customer", "invoices"):
        await api.post(f"/workflows/{key}/publish")
    zone = ZoneInfo((await api.get("/project"))["timezone"])
    now = datetime.fromisoformat((await api.get("/clock"))["now"]).astimezone(zone)
    morning = (now + timedelta(hours=24 - 9)).replace(hour=9, minute=30)
    issued = {"date": str(morning.date() - timedelta(days=2))}
    for number, fields in _INVOICES.items():
        await api.put(f"/objects/zauru_invoice/records/{number}", {"fields": fields | issued})
    await api.post("/clock", {"to": morning.isoformat()})
