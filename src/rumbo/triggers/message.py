from collections.abc import Iterable

from rumbo.engine.model import Json
from rumbo.engine.replies import ORIGIN
from rumbo.engine.trigger import Trigger, TriggerPreset

_FIELDS = (
    *ORIGIN,
    *("sender_name", "message_text", "message_type", "message_id", "received_at"),
    *("is_first_message", "external_chat_id", "connector", "contact_id"),
    *("button_id", "lead_id", "group_id"),
)


def _preset(id: str, label: str, cooldown_hours: float, *conditions: Json) -> TriggerPreset:
    # The cooldown keeps a closing "gracias" from starting the conversation over.
    reentry = {"rule": "not_while_inside", "cooldown_hours": cooldown_hours}
    return TriggerPreset(id=id, label=label, config={"conditions": conditions}, reentry=reentry)


class InboundMessage(Trigger):
    """Starts when a contact writes by WhatsApp or SMS, unless the message answers a waiting run."""

    trigger_type = "message.inbound"
    label = "Message received"
    presets = [
        _preset("any_message", "Any message", 12),
        _preset(
            "first_message",
            "First message",
            12,
            {"field": "trigger.is_first_message", "operator": "eq", "value": True},
        ),
        _preset(
            "keyword",
            "Keyword",
            1,
            {"field": "trigger.message_text", "operator": "contains", "value": "precio"},
        ),
    ]

    def provides(self) -> Iterable[str]:
        return ("subscriber", *(f"trigger.{name}" for name in _FIELDS))

    def listens_to(self) -> str:
        return "message"
