"""Waiting for a contact's answer: how long, and which message counts as one."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from rumbo.engine.action import Issue, check_wait_length
from rumbo.engine.calendar import Unit, rfc3339, span
from rumbo.engine.given import Given
from rumbo.engine.model import Json, Model, StepId
from rumbo.engine.project import World
from rumbo.engine.run import ActionFailed, End, Goto, Ignore, Outcome, Signal, Turn
from rumbo.engine.scalars import fold

# Where a contact wrote from. Both `trigger` and `reply` carry these.
ORIGIN = ("sender_identifier", "channel_type_code", "entity_channel_account_id")
_REPLY_FIELDS = ("text", "type", "button_id", "message_id", "received_at")
REPLY_OUTPUTS = {f"reply.{name}": "string" for name in _REPLY_FIELDS}

# WhatsApp dates messages to the second.
_SECOND = timedelta(seconds=1)


class Patience(Model):
    timeout_duration: float = Field(gt=0, strict=True)
    timeout_unit: Unit
    on_timeout_step: StepId | None = None
    """Where to go if nobody answers. Without one the run ends."""

    @model_validator(mode="after")
    def _fits_the_calendar(self) -> Self:
        span(self.timeout_duration, self.timeout_unit)
        return self

    @cached_property
    def timeout(self) -> timedelta:
        return span(self.timeout_duration, self.timeout_unit)

    def check_timeout(self, world: World, at: str = "") -> Iterable[Issue]:
        return check_wait_length(self.timeout, f"{at}timeout_duration", world)

    def give_up(self) -> Outcome:
        if self.on_timeout_step:
            return Goto(self.on_timeout_step)
        return End("completed", "No reply came.")

    def hear(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        question = turn.run.memo or {}
        if signal.kind == "timer":
            return self.give_up()
        if signal.kind == "undelivered" and signal.data["id"] == question.get("delivery"):
            raise ActionFailed(signal.data["reason"])
        if signal.kind != "reply" or not answers(question, signal.data):
            return Ignore()
        reply = _read_reply(question, signal.data, turn.world.now)
        turn.replace("reply", reply)
        turn.note = {"reply": reply["text"][:100], "button_id": reply["button_id"]}
        return None


def assumed_reply(turn: Turn, given: Given) -> Signal | None:
    if given.reply is None:
        return None
    for button in (turn.run.memo or {}).get("buttons") or ():
        if given.reply in (button["id"], button["title"]):
            return Signal("reply", data={"text": button["title"], "button_id": button["id"]})
    return Signal("reply", data={"text": given.reply})


def origin_of(context: Json) -> Json | None:
    """The contact's latest message to this run, if they have written to it."""
    places = (context.get("reply", {}), context.get("trigger", {}))
    return next((place for place in places if "entity_channel_account_id" in place), None)


def answers(question: Json, message: Json) -> bool:
    """`question` is the memo of a run that waits, and `message` the data of a reply signal.

    A question has `connector` (None hears any) and `asked_at`; `buttons` (None if unknown); and,
    once it has been sent, `message` (the provider's id) and `delivery`. Until then `earlier` is
    the provider's id of the message before it.
    """
    connector = message.get("entity_channel_account_id")
    if connector and question["connector"] not in (None, connector):
        return False
    if "sent_at" in message:
        asked_at = datetime.fromisoformat(question["asked_at"])
        if datetime.fromisoformat(message["sent_at"]) + _SECOND <= asked_at:
            return False
        if datetime.fromisoformat(message["received_at"]) < asked_at:
            return False
    if not (button_id := message.get("button_id")):
        return True
    if tapped := message.get("replying_to"):
        if question.get("message"):
            return bool(tapped == question["message"])
        if tapped == question.get("earlier"):
            return False
    buttons = question["buttons"]
    return buttons is None or any(button["id"] == button_id for button in buttons)


def _read_reply(question: Json, message: Json, now: datetime) -> Json:
    text, button_id = message.get("text", ""), message.get("button_id")
    if message.get("channel_type_code") == "sms":
        # An SMS lists its buttons by number, and is answered with the number or the title.
        for number, button in enumerate(question["buttons"] or (), start=1):
            if fold(text.strip(" .")) in (str(number), fold(button["title"])):
                button_id = button["id"]
    return {
        "text": text,
        "type": "interactive_button" if button_id else "text",
        "button_id": button_id,
        "message_id": message.get("message_id", ""),
        "received_at": message.get("received_at", rfc3339(now)),
        **{name: message[name] for name in ORIGIN if name in message},
    }
