from typing import Literal, Self

from pydantic import Field, model_validator

from rumbo.engine.action import Action, Preset
from rumbo.engine.crm import Notify, acting
from rumbo.engine.given import Given
from rumbo.engine.members import MemberId
from rumbo.engine.model import Key
from rumbo.engine.paths import Path
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait
from rumbo.engine.templates import Template

_LONGEST_TITLE = 200
_LONGEST_MESSAGE = 4_000


class SendInternal(Action):
    """Put a notice in the bell of one or more members."""

    action_type = "notification.send_internal"
    label = "Notify members"
    ui_category = "crm"
    permission = "notices:send"
    namespace = "comms"
    catalogs = ("member",)
    input_requirements = ["trigger.entity_id"]
    output_schema = {
        "comms.last_notification_id": "number",
        "comms.notification_recipient_count": "number",
    }
    presets = [
        Preset(
            id="notify_seller",
            label="Notify seller",
            icon="bell",
            description="Tell the seller whom an earlier action assigned.",
            config={
                "recipient_mode": "context",
                "recipient_field": "crm.assigned_employee_id",
                "event_type": "workflow.assignment",
                "title": "Nuevo lead",
                "message": "{{ subscriber.name | default: 'Alguien' }} fue asignado a tu cartera",
            },
        ),
        Preset(
            id="notify_team",
            label="Notify team",
            icon="bell-ring",
            config={"recipient_mode": "specific", "recipient_employee_ids": [], "title": ""},
        ),
    ]

    recipient_mode: Literal["specific", "context"]
    recipient_employee_ids: list[MemberId] = Field(default_factory=list, max_length=500)
    """Whom to notify, in the mode specific."""
    recipient_field: Path | None = None
    """In the mode context: where to read a member's id or email, or a list of them."""
    event_type: Key = "workflow.notification"
    title: Template
    message: Template | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if self.recipient_mode == "specific" and not self.recipient_employee_ids:
            raise ValueError("Choose whom to notify, in recipient_employee_ids.")
        if self.recipient_mode == "context" and not self.recipient_field:
            raise ValueError("Say where the recipient is read from, in recipient_field.")
        return self

    def _recipients(self, turn: Turn) -> list[int]:
        named: object = self.recipient_employee_ids
        if self.recipient_mode == "context" and self.recipient_field:
            named = self.recipient_field.read(turn.context)
            if named is None:
                raise ActionFailed(f"There is nobody to notify: {self.recipient_field} is empty.")
        keys = [str(one).lower() for one in (named if isinstance(named, list) else [named])]
        members = turn.world.catalog["member"]
        if ids := sorted({members[key].id for key in keys if members.get(key)}):
            return ids
        raise ActionFailed(
            f"There is nobody to notify: no active member is {', '.join(keys[:10])}."
        )

    def run(self, turn: Turn) -> Outcome:
        title = turn.render(self.title)[:_LONGEST_TITLE]
        message = (turn.render(self.message) or "")[:_LONGEST_MESSAGE]
        turn.effects.append(
            Notify(self._recipients(turn), self.event_type, title, message, turn.run.sequence)
        )
        return Wait()

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "notified":
            return Ignore()
        id, count = signal.data["id"], signal.data["count"]
        turn.note = {"recipients": count, "by": acting(turn.context["trigger"])["name"]}
        turn.write({"last_notification_id": id, "notification_recipient_count": count})
        return None

    def assume(self, turn: Turn, given: Given) -> Signal:
        return Signal("notified", data={"id": 0, "count": len(self._recipients(turn))})
