"""One person's way through one workflow on a virtual clock, for rehearsals and scenarios.

It plays the parts of the database and the outbox. What the workflow does is left to `advance`.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from rumbo.engine.calendar import rfc3339
from rumbo.engine.entry import (
    RESTARTED,
    Earlier,
    Entry,
    apply_conditions,
    apply_reentry,
    joining,
    left_over,
)
from rumbo.engine.given import NOTHING, Given, Later
from rumbo.engine.interpreter import advance
from rumbo.engine.messages import Send
from rumbo.engine.model import Json
from rumbo.engine.pacing import STALE, WITHDRAWN, is_paced, over_cap, quiet_until
from rumbo.engine.program import Program
from rumbo.engine.project import World
from rumbo.engine.run import ENDED, WAITING, Run, Signal, Turn
from rumbo.engine.segments import segments_of
from rumbo.engine.templates import RenderError

# What comes to the action at a node, and how long after it began to wait.
Expectations = dict[int, tuple[timedelta, Given]]


@dataclass(slots=True)
class Journey:
    """A simulated run."""

    run: Run
    history: Earlier
    key: str | None = None
    turn: Turn | None = None
    signals: list[Signal] = field(default_factory=list)
    """For its next turn, which is due at once."""
    expected: tuple[datetime, Given] | None = None
    lapse: Later | None = None
    converted: bool = False
    entered_at: datetime | None = None


@dataclass(slots=True)
class Message:
    send: Send
    journey: Journey
    created_at: datetime
    at: datetime
    """When it left or was stopped, or while it is pending, when it is due."""
    status: Literal["pending", "sent", "skipped", "dead"] = "pending"
    reason: str | None = None

    def parts(self) -> Json:
        """Raises `RenderError`."""
        send = self.send
        if send.content is None:
            return send.payload or {}
        rendered = send.content.render(send.values or {}, self.created_at, ZoneInfo(send.zone))
        return (send.payload or {}) | rendered


@dataclass
class Simulation:
    program: Program
    world: World
    subscriber: Json | None
    expectations: Expectations = field(default_factory=dict)
    forbids: Callable[[Send], str | None] = lambda _: None
    """Why consent stops a message."""
    sent: dict[str, list[datetime]] = field(default_factory=lambda: defaultdict(list))
    """What counts towards frequency caps, by channel."""

    journeys: list[Journey] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    finished: list[Message] = field(default_factory=list)
    """In the order in which they left or were stopped."""
    refusal: str | None = None
    """Why the latest entry started no run."""
    entered: list[int] = field(default_factory=list)
    failures: list[tuple[int, str]] = field(default_factory=list)
    instants: set[datetime] = field(default_factory=set)
    """Each time at which the workflow or the outbox looked at the person."""
    _outbox: list[Message] = field(default_factory=list)

    def begin(self, context: Json, key: str | None = None, history: Earlier | None = None) -> None:
        """Starts a run that has been let in."""
        number, now = len(self.journeys) + 1, self.world.now
        history = history or Earlier("running", now)
        history.run_id, history.entry = number, None
        run = Run(number, 1, 1 if self.subscriber else None, wake_at=now, context=context)
        self.journeys.append(Journey(run, history, key, entered_at=now))

    def enter(self, context: Json) -> None:
        entry, now = Entry(1, context), self.world.now
        apply_conditions(self.program, entry, {**context, "subscriber": self._fresh()}, now)
        earlier = [journey.history for journey in self.journeys if journey.key == entry.key]
        if not entry.refusal:
            for restarted in apply_reentry(self.program, entry, earlier, now):
                self.journeys[restarted.run_id - 1].signals.append(RESTARTED)
        if entry.joins:
            self.journeys[entry.joins.run_id - 1].signals.append(joining(entry, now))
        elif not entry.refusal:
            self.begin(context, entry.key, earlier[-1])
        self.refusal = entry.refusal

    def happen(self, name: str, data: Json) -> None:
        """An event, for the runs that there are."""
        now, goal = self.world.now, self.program.document.goal
        event = {"name": name, "data": data, "occurred_at": rfc3339(now)}
        self._note_event(event)
        self.tell(Signal("event", data=event))
        for journey in reversed(self.journeys):
            context = {**journey.run.context, "subscriber": self._fresh()}
            is_open = goal and goal.is_open(journey.entered_at or now, now)
            if goal and is_open and goal.is_met(event, context, now):
                journey.converted = True
                break

    def tell(self, signal: Signal) -> None:
        for journey in self.journeys:
            if journey.run.status not in ENDED:
                journey.signals.append(signal)

    def give(self, given: Given) -> bool:
        """Whether a run was waiting for such a thing."""
        return any(self._give(journey, given) for journey in reversed(self.journeys))

    def run_until(self, end: datetime) -> None:
        while True:
            self._settle()
            due = [message.at for message in self._outbox]
            for journey in self.journeys:
                expected, lapse = journey.expected, journey.lapse
                due += filter(
                    None,
                    (journey.run.wake_at, expected and expected[0], lapse.at if lapse else None),
                )
            now = min([*due, end])
            if now <= self.world.now:
                return
            self.world = World(self.world.project, now, self.world.catalog)

    def _settle(self) -> None:
        """Does all that is due at this instant."""
        now, busy = self.world.now, True
        while busy:
            busy = False
            for message in [message for message in self._outbox if message.at <= now]:
                self._dispatch(message)
            for journey in self.journeys:
                if journey.expected and journey.expected[0] <= now:
                    self._give(journey, journey.expected[1])
                    journey.expected = None
                if journey.lapse and journey.lapse.at <= now and not journey.signals:
                    journey.signals.append(journey.lapse.signal)
                    journey.lapse = None
                if journey.signals or (journey.run.wake_at and journey.run.wake_at <= now):
                    self._take_turn(journey)
                    busy = True

    def _take_turn(self, journey: Journey) -> None:
        now, signals, journey.signals = self.world.now, journey.signals, []
        turn = advance(self.program, journey.run, self._fresh(), self.world, signals)
        run = journey.run = turn.run
        journey.turn, self.subscriber = turn, turn.context.get("subscriber")
        journey.history.status = run.status
        journey.history.collecting = run.node in self.program.collecting
        self.instants.add(now)
        self.entered += turn.entered
        self.failures += [(n, cause) for n, outcome, cause in turn.trail if outcome == "failed"]
        if turn.entered or run.status not in WAITING:
            journey.expected = journey.lapse = None
        awaits_delivery = self._queue(journey, turn.effects)
        if run.status in ENDED:
            journey.history.latest = now
            for message in self._outbox[:] if turn.interrupted else ():
                if message.journey is journey and message.send.awaited is not None:
                    self._finish(message, "skipped", WITHDRAWN)
        elif not awaits_delivery and turn.trail and turn.trail[-1][1] == "waiting":
            self._expect(journey)
        for entry in left_over(turn):
            self.enter(entry.context or {})

    def _queue(self, journey: Journey, effects: Sequence[object]) -> bool:
        """Whether the run now waits for one of the messages."""
        awaited, now = False, self.world.now
        for send in effects:
            if isinstance(send, Send):
                self._outbox.append(message := Message(send, journey, now, now))
                self.messages.append(message)
                awaited = awaited or send.awaited == journey.run.sequence
        return awaited

    def _expect(self, journey: Journey) -> None:
        """Plans what comes to a run that has begun to wait."""
        if expectation := self.expectations.get(journey.run.node):
            journey.expected = (self.world.now + expectation[0], expectation[1])
        if default := self._assume(journey, NOTHING):
            journey.lapse = (
                default if isinstance(default, Later) else Later(self.world.now, default)
            )

    def _assume(self, journey: Journey, given: Given) -> Signal | Later | None:
        turn = journey.turn
        if turn is None or journey.run.status not in WAITING:
            return None
        turn.world = self.world
        return self.program.nodes[journey.run.node].action.assume(turn, given)

    def _give(self, journey: Journey, given: Given) -> bool:
        signal = self._assume(journey, given)
        if not isinstance(signal, Signal) or signal.kind == "delivery":
            return False
        if signal.kind == "event":
            self._note_event(signal.data)
        journey.signals.append(signal)
        return True

    def _note_event(self, event: Json) -> None:
        if self.subscriber is not None:
            events = {**self.subscriber.get("events", {}), event["name"]: event["occurred_at"]}
            self.subscriber = {**self.subscriber, "events": events}

    def _dispatch(self, message: Message) -> None:
        """In the order of the outbox's gates."""
        send, now, project = message.send, self.world.now, self.world.project
        person = self.subscriber or {}
        self.instants.add(now)
        paced = bool(person) and is_paced(send, person.get("email"))
        stale = send.lifetime and message.created_at + send.lifetime < now
        reason = send.skipped or (STALE if stale else self.forbids(send))
        if paced and not reason:
            if until := quiet_until(project, send.channel, person["timezone"], now):
                message.at = until
                return
            paced = not self._went_to_another_device(message)
            reason = (
                over_cap(project, send.channel, self.sent[send.channel], now) if paced else None
            )
        if reason:
            self._finish(message, "skipped", reason)
            return
        try:
            if send.content and not send.content.surely_renders(send.values or {}):
                message.parts()
        except RenderError as error:
            self._finish(message, "dead", str(error))
            return
        if paced:
            self.sent[send.channel].append(now)
        self._finish(message, "sent")

    def _went_to_another_device(self, message: Message) -> bool:
        return message.send.channel == "push" and any(
            other.status == "sent"
            and other.journey is message.journey
            and other.send.awaited == message.send.awaited
            for other in self.messages
        )

    def _finish(
        self,
        message: Message,
        status: Literal["sent", "skipped", "dead"],
        reason: str | None = None,
    ) -> None:
        self._outbox = [other for other in self._outbox if other is not message]
        message.status, message.reason, message.at = status, reason, self.world.now
        self.finished.append(message)
        journey, awaited = message.journey, message.send.awaited
        if awaited is None or journey.run.status in ENDED:
            return
        data = {"id": str(len(self.finished)), "status": status}
        if reason:
            data["reason"] = reason
        else:
            _, given = self.expectations.get(journey.run.node, (None, NOTHING))
            answer = self._assume(journey, given)
            if isinstance(answer, Signal) and answer.kind == "delivery":
                data |= answer.data
        journey.signals.append(Signal("delivery", awaited, data))

    def _fresh(self) -> Json | None:
        if self.subscriber and "segments" in self.subscriber:
            rules = self.world.catalog.get("segment", {})
            segments = segments_of(self.subscriber, rules, self.world.now)
            self.subscriber = {**self.subscriber, "segments": segments}
        return self.subscriber
