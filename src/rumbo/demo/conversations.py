"""A shop's WhatsApp line, played through the chat simulator: leads are qualified and shared out."""

from rumbo.demo.client import Client
from rumbo.engine.model import Json

_SELLERS = {"lucia@example.com": "Lucía", "mateo@example.com": "Mateo"}
_BUY = {"text": "Quiero comprar", "button_id": "ventas"}
_HELP = {"text": "Necesito ayuda", "button_id": "soporte"}
_CHATS: dict[str, list[Json]] = {
    "Rosa": [{"text": "Buenas tardes"}, _BUY, {"text": "Busco una mesa para seis personas."}],
    "Tomás": [{"text": "Hola"}, {"text": "¿Qué precio tiene el sillón verde?"}],
    "Valeria": [{"text": "Hola, una consulta"}, _HELP, {"text": "Mi pedido no ha llegado."}],
    "Wilmer": [{"text": "Buenos días"}],
}


async def start_conversations(api: Client) -> None:
    sellers = [
        (await api.put(f"/members/{email}", {"name": name, "roles": ["editor"]}))["id"]
        for email, name in _SELLERS.items()
    ]
    use = {"key": "qualify-lead", "seller_ids": sellers}
    await api.post("/workflow-templates/qualify-lead/drafts", use)
    await api.post("/workflows/qualify-lead/publish")
    for turn in range(max(map(len, _CHATS.values()))):
        for number, (name, messages) in enumerate(_CHATS.items(), start=1):
            for message in messages[turn : turn + 1]:
                sender = {"phone": f"+5025555020{number}", "name": name}
                await api.post("/simulator/messages", sender | message)
        await api.post("/clock", {"advance_seconds": 60})
