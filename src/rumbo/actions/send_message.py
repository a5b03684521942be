from collections.abc import Iterable

from rumbo.engine import chat_checks  # noqa: F401 (registers the checks of conversations)
from rumbo.engine.action import Issue, Preset
from rumbo.engine.chat import MAX_TEXT, ChatAction, check_length, write
from rumbo.engine.model import Json
from rumbo.engine.project import World
from rumbo.engine.run import Turn
from rumbo.engine.templates import Template


class SendMessage(ChatAction):
    """Send a text on the channel that the contact used, or by WhatsApp to their phone."""

    action_type = "comms.send_message"
    label = "Send message"
    presets = [
        Preset(id="send_message", label="Send message", icon="message-circle", config={"body": ""}),
        Preset(
            id="send_welcome",
            label="Send welcome",
            icon="hand",
            description="Greet the contact by name.",
            config={"body": "Hola {{trigger.sender_name}}, gracias por escribirnos."},
        ),
    ]

    body: Template

    def check(self, world: World) -> Iterable[Issue]:
        yield from super().check(world)
        yield from check_length("body", self.body, MAX_TEXT["whatsapp"])

    def compose(self, turn: Turn, channel: str) -> Json:
        return {"body": write(turn, "message", self.body, MAX_TEXT[channel])}
