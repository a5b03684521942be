from functools import cached_property

from rumbo.engine.action import Preset
from rumbo.engine.messages import MessageAction
from rumbo.engine.run import Outcome, Turn
from rumbo.engine.templates import Content, Template


class SendSms(MessageAction):
    """Send a text message. The run goes on once it has been sent, or has failed for good."""

    action_type = "comms.send_sms"
    label = "Send SMS"
    channel = "sms"
    on_error = "continue"
    input_requirements = ["subscriber.phone"]
    presets = [Preset(id="send_sms", label="Send SMS", icon="message-square", config={"body": ""})]

    body: Template
    """At most 1,600 characters. Carriers charge by parts of 160, or of 70 with most accents."""

    @cached_property
    def content(self) -> Content:
        return Content({"body": self.body})

    def run(self, turn: Turn) -> Outcome:
        phone = turn.context.get("subscriber", {}).get("phone")
        return self.send(turn, self.draft(turn, content=self.content), phone)
