"""What actions that send something share: the effect, and the choice of a connector."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, ClassVar

from pydantic import Field

from rumbo.engine.action import Action, Issue
from rumbo.engine.model import Json, Key, Marked, widget
from rumbo.engine.project import World
from rumbo.engine.run import ActionFailed, Ignore, Outcome, Signal, Turn, Wait
from rumbo.engine.templates import Content
from rumbo.errors import did_you_mean

# A test project's built-in connector, which keeps what no other would send.
CAPTURE = "(captured)"


class ConnectorKey(Marked):
    widget = "connector"


@dataclass(frozen=True, slots=True)
class Route:
    """A connector, as the catalog lists it."""

    id: int
    key: str
    channel: str


@dataclass(slots=True)
class Send:
    """The effect of putting one message in the outbox."""

    channel: str
    connector_id: int
    address: str | None = None
    payload: Json | None = None
    """The parts that are already final."""
    content: Content | None = None
    """The parts that are rendered as the message leaves, from `values`."""
    values: Json | None = None
    zone: str = "UTC"
    locale: str | None = None
    topic: str | None = None
    transactional: bool = False
    lifetime: timedelta | None = None
    skipped: str | None = None
    """Why it is only recorded, and not sent."""
    node: int | None = None
    awaited: int | None = None
    """The run's sequence, if it waits for the outcome."""
    subscriber_id: int | None = None
    """Whom it is for, where no run sends it."""


class SendingAction(Action):
    """An action that uses a connector."""

    channel: ClassVar[str]
    catalogs = ("connector",)

    connector: ConnectorKey | None = None
    """May be left out where the project has only one for this channel."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: object) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if cls.action_type:
            cls.model_config["json_schema_extra"] = {"x-channel": cls.channel}

    def _routes(self, world: World) -> dict[str, Route]:
        routes: dict[str, Route] = world.catalog["connector"]
        return {key: route for key, route in routes.items() if route.channel == self.channel}

    def route(self, world: World) -> Route:
        """Unnamed, it is the channel's oldest: adding a connector changes no live workflow."""
        routes: dict[str, Route] = world.catalog["connector"]
        for route in routes.values():
            if route.channel == self.channel and self.connector in (None, route.key):
                return route
        if CAPTURE in routes and not self._routes(world):
            return routes[CAPTURE]
        name = f" '{self.connector}'" if self.connector else ""
        hint = did_you_mean(self.connector or "", self._routes(world))
        # Going on would take the whole audience past this message.
        raise ActionFailed(f"There is no {self.channel} connector{name}.{hint}", always_pause=True)

    def check(self, world: World) -> Iterable[Issue]:
        try:
            self.route(world)
        except ActionFailed as failure:
            severity = "error" if self.connector else "warning"
            yield Issue(field="connector", message=str(failure), severity=severity)
        if not self.connector and len(routes := self._routes(world)) > 1:
            message = f"There are several {self.channel} connectors. Name one: {', '.join(routes)}."
            yield Issue(field="connector", message=message)

    def draft(
        self, turn: Turn, payload: Json | None = None, content: Content | None = None
    ) -> Send:
        return Send(
            self.channel,
            self.route(turn.world).id,
            payload=payload,
            content=content,
            values=content.values(turn.context) if content else None,
            zone=turn.zone.key if content else "UTC",
            node=turn.run.node,
        )


class MessageAction(SendingAction):
    """An action that writes to a person, and waits to learn how that went."""

    ui_category = "communication"
    namespace = "comms"
    output_schema = {"comms.last_sent_message_id": "string"}
    retries = 2

    topic: Annotated[Key | None, widget("topic")] = None
    """What the message is about, so that people can opt out of just that."""
    transactional: bool = False
    """A receipt or a password reset, not marketing. It goes ahead of bulk messages."""
    expires_after_hours: float = Field(72, gt=0, le=8_760)
    """A message held for longer than this is skipped as stale."""

    def send(self, turn: Turn, message: Send, address: str | None) -> Outcome:
        message.address = address
        message.locale = turn.context.get("subscriber", {}).get("locale")
        message.topic, message.transactional = self.topic, self.transactional
        message.lifetime = timedelta(hours=self.expires_after_hours)
        turn.effects.append(message)
        if not address:
            message.skipped = f"There is no {self.channel} address to write to."
            turn.note = {"status": "skipped", "reason": message.skipped}
            return None
        message.awaited = turn.run.sequence
        return Wait()

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "delivery":
            return Ignore()
        if signal.data["status"] == "dead":
            raise ActionFailed(signal.data["reason"])
        turn.note = signal.data
        if signal.data["status"] == "sent":
            turn.write({"last_sent_message_id": signal.data["id"]})
        return None
