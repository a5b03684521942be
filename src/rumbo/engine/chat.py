"""What the actions that write in a chat share: where to, WhatsApp's limits, awaiting the reply."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import ClassVar

from pydantic import Field

from rumbo.engine.action import Issue
from rumbo.engine.calendar import Unit, rfc3339
from rumbo.engine.given import Given
from rumbo.engine.messages import MessageAction, Route, Send
from rumbo.engine.model import Json
from rumbo.engine.project import World
from rumbo.engine.replies import REPLY_OUTPUTS, Patience, assumed_reply, origin_of
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait
from rumbo.engine.templates import RenderError, Template

WINDOW = timedelta(hours=24)
"""WhatsApp takes free text for this long after the contact's last message."""
MAX_TEXT = {"whatsapp": 4_096, "sms": 1_600}

# What a run sends this soon after the contact wrote to it is an answer, not marketing.
_ANSWERING = timedelta(hours=1)
_PRINTED = re.compile(r"\{\{.*?\}\}", re.DOTALL)


class ResponsePolicy(Patience):
    await_reply: bool = True
    """Wait here for the contact's answer."""
    timeout_duration: float = Field(24, gt=0, strict=True)
    timeout_unit: Unit = "hours"


def check_length(field: str, template: Template | None, limit: int) -> Iterable[Issue]:
    """Counts what is certain before rendering: the text around the variables."""
    if template and "{%" not in template:
        length = len(_PRINTED.sub("", template).strip())
        if length > limit:
            message = f"WhatsApp allows {limit:,} characters here, and this has {length:,}."
            yield Issue(field=field, message=message)


def write(turn: Turn, what: str, template: Template, limit: int) -> str:
    try:
        text: str = turn.render(template).strip()
    except RenderError as error:
        raise ActionFailed(f"Cannot write the {what}: {error}.") from None
    if not text:
        raise ActionFailed(f"The {what} came out empty, as {template[:100]} has no value.")
    return fit(what, text, limit)


def fit(what: str, text: str, limit: int) -> str:
    if not (text := text.strip()):
        raise ActionFailed(f"The {what} is empty.")
    if len(text) > limit:
        raise ActionFailed(
            f"The {what} came to {len(text):,} characters, and at most {limit:,} can be sent."
        )
    return text


class ChatAction(MessageAction):
    """Answers where the contact wrote, or else writes to the subscriber's phone on WhatsApp."""

    channel = "whatsapp"
    permission = "chats:write"
    supports_response_policy = True
    assumes = "reply"
    input_requirements = ["trigger.sender_identifier|subscriber.phone"]
    timeout_ms = 15_000
    is_free_text: ClassVar[bool] = True

    response_policy: ResponsePolicy | None = None

    def compose(self, turn: Turn, channel: str) -> Json:
        """The message's payload."""
        raise NotImplementedError

    def sent(self, delivery_id: str | None, question: Json) -> Json:
        """What to add to `comms`. There is no id if the reply has overtaken the outcome."""
        return {}

    def offered(self, payload: Json) -> list[Json] | None:
        """The buttons that the message shows, or None if they are not known."""
        buttons: list[Json] = payload.get("buttons", [])
        return buttons

    @property
    def patience(self) -> ResponsePolicy | None:
        policy = self.response_policy
        if policy is None:
            return _DEFAULT_POLICY if self.response_policy_default else None
        return policy if policy.await_reply else None

    def waits(self) -> bool:
        return self.patience is not None

    def outputs(self) -> Iterable[str]:
        return [*self.output_schema, *(REPLY_OUTPUTS if self.patience else ())]

    def check(self, world: World) -> Iterable[Issue]:
        # Whether an unnamed connector matters depends on the trigger: see `chat_checks`.
        if self.connector:
            yield from self.check_connector(world)
        if self.patience:
            yield from self.patience.check_timeout(world, "response_policy.")

    def check_connector(self, world: World) -> Iterable[Issue]:
        return super().check(world)

    def run(self, turn: Turn) -> Outcome:
        origin = origin_of(turn.context)
        channel, route, address = self._destination(turn, origin)
        payload = self.compose(turn, channel)
        message = Send(channel, route.id, payload=payload, node=turn.run.node)
        if self.send(turn, message, address) is None:
            return self.patience.give_up() if self.patience else None
        if origin and turn.world.now - datetime.fromisoformat(origin["received_at"]) < _ANSWERING:
            message.transactional = payload["is_reply"] = True
        question = {
            "connector": route.id,
            "asked_at": rfc3339(turn.world.now),
            "buttons": self.offered(payload),
            "earlier": turn.context.get("comms", {}).get("last_question", {}).get("message"),
        }
        # It listens from the start, as an answer can overtake the provider's own.
        return Wait(status="waiting_for_reply" if self.patience else "waiting", memo=question)

    def _destination(self, turn: Turn, origin: Json | None) -> tuple[str, Route, str | None]:
        if origin is None:
            return self.channel, self.route(turn.world), turn.subscriber["phone"]
        channel, address = origin["channel_type_code"], origin["sender_identifier"]
        if channel != self.channel and not self.is_free_text:
            return self.channel, self.route(turn.world), address
        for route in turn.world.catalog["connector"].values():
            if route.id == origin["entity_channel_account_id"]:
                return channel, route, address
        raise ActionFailed("The connector that this contact wrote to has been deleted.")

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        patience, question = self.patience, turn.run.memo or {}
        if signal.kind != "delivery":
            outcome = patience.hear(turn, signal) if patience else Ignore()
            if outcome is None and "delivery" not in question:
                turn.write({**self.sent(None, question), "last_question": question})
            return outcome
        super().resume(turn, signal)
        if signal.data["status"] != "sent":
            return patience.give_up() if patience else None
        delivery_id = signal.data["id"]
        provider_id = signal.data.get("provider_id", delivery_id)
        question = {**question, "delivery": delivery_id, "message": provider_id}
        turn.write({**self.sent(delivery_id, question), "last_question": question})
        if patience is None:
            return None
        return Wait(turn.world.now + patience.timeout, "waiting_for_reply", question)

    def assume(self, turn: Turn, given: Given) -> Signal | None:
        is_sent = "delivery" in (turn.run.memo or {})
        return assumed_reply(turn, given) if is_sent else None


_DEFAULT_POLICY = ResponsePolicy()
