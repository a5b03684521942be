from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

from rumbo.engine.action import Preset
from rumbo.engine.calendar import rfc3339
from rumbo.engine.messages import SendingAction
from rumbo.engine.model import Json
from rumbo.engine.records import SUBSCRIBER, fields_of, record_of
from rumbo.engine.run import Outcome, Turn
from rumbo.engine.subscriber import STORED_FIELDS
from rumbo.engine.templates import Content, JsonTemplate


class SendWebhook(SendingAction):
    """Tell another system, with a signed request. The run does not wait for the answer."""

    action_type = "webhook.send"
    label = "Send webhook"
    ui_category = "data"
    channel = "webhook"
    timeout_ms = 10_000
    retries = 5
    presets = [Preset(id="send_webhook", label="Send webhook", icon="webhook", config={})]

    payload: Literal["record", "keys", "template"] = "record"
    """The whole record (or subscriber), only its key, or the template."""
    template: JsonTemplate | None = None

    @model_validator(mode="after")
    def _template_goes_with_its_payload(self) -> Self:
        if "payload" not in self.model_fields_set and self.template is not None:
            self.payload = "template"
        if (self.payload == "template") != (self.template is not None):
            raise ValueError("A template goes with the payload 'template', and only with it.")
        return self

    @cached_property
    def content(self) -> Content | None:
        return Content({"body": self.template}) if self.template else None

    def run(self, turn: Turn) -> Outcome:
        context = turn.context
        trigger = context["trigger"]
        event = trigger.get("event", trigger["type"])
        object, record_id = record_of(context) or (None, None)
        payload: Json = {"event": event, "object": object}
        if self.content is None:
            payload["json"] = {
                "event": event,
                "object": object,
                "recordId": record_id,
                "subscriptionId": str(turn.workflow_id),
                "firedAt": trigger.get("saved_at") or rfc3339(turn.world.now),
                "firedBy": trigger["actor"]["name"],
                "data": self._data(context, object, record_id),
            }
        turn.effects.append(self.draft(turn, payload, self.content))
        return None

    def _data(self, context: Json, object: str | None, record_id: str | None) -> Json:
        if object is None:
            data: Json = {} if self.payload == "keys" else context["trigger"].get("data", {})
            return data
        if self.payload == "keys":
            return {"external_id" if object == SUBSCRIBER else "id": record_id}
        if "record_id" in context["trigger"]:
            return fields_of(context)
        return {name: context["subscriber"][name] for name in STORED_FIELDS}
