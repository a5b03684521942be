"""Simulating a page of people at a time, and adding up what became of them."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from rumbo.audience.subscribers import load_subscribers
from rumbo.consent.skips import Addressee, find_skips
from rumbo.db.runtime import Row, Tx
from rumbo.engine.entry import Entry, apply_conditions
from rumbo.engine.messages import MessageAction, Send
from rumbo.engine.model import Json
from rumbo.engine.program import Program, compile_document
from rumbo.engine.project import World
from rumbo.engine.simulation import Simulation
from rumbo.errors import Invalid
from rumbo.pacing.limits import recent_sends
from rumbo.rehearsal.likeness import Likeness, Sent
from rumbo.rehearsal.plans import Odds, RehearsalPlan
from rumbo.runs.entry import judge_entries
from rumbo.workflows.versions import load_world

# One thing that is counted: ("entered", node), ("rest", node, status), ("refused", reason),
# ("sent", node, day, channel), or ("skipped" or "failed", node, reason).
Fact = tuple[Any, ...]
# A channel, a topic, whether it is transactional, and whether it goes to the person's own address.
_Kind = tuple[str, str | None, bool, bool]

_ADDRESS_FIELDS = {"email": "email", "sms": "phone", "whatsapp": "phone"}
_MOST_REMEMBERED = 20_000
_YIELD_SECONDS = 0.01


@dataclass(eq=False, slots=True)
class Fate:
    """All that happens to a person. People with the same fate share one of these."""

    facts: tuple[Fact, ...]


class Person(NamedTuple):
    """All that a simulation starts from."""

    subscriber: Json | None
    skips: tuple[str | None, ...]
    dealt: tuple[tuple[int, int], ...]
    sent: Sent


@dataclass
class Page:
    refusals: Counter[Fact]
    people: dict[Fate, list[tuple[int | None, Person]]] = field(
        default_factory=lambda: defaultdict(list)
    )


@dataclass
class Rehearser:
    program: Program
    world: World
    plan: RehearsalPlan
    shared: Json
    _by_likeness: dict[Hashable, Fate] = field(default_factory=dict)
    _by_facts: dict[tuple[Fact, ...], Fate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._odds = Odds(self.program, self.plan.assumptions)
        self._likeness = Likeness(self.program, self.world)
        self._zone = ZoneInfo(self.world.project.timezone or "UTC")
        self._kinds: list[_Kind] = list(
            dict.fromkeys(
                (action.channel, action.topic, action.transactional, own)
                for node in self.program.nodes
                if isinstance(action := node.action, MessageAction)
                for own in ((True, False) if getattr(action, "to", None) else (True,))
            )
        )

    @classmethod
    async def load(cls, tx: Tx, rehearsal: Row) -> "Rehearser":
        program = compiled(rehearsal)
        world = replace(await load_world(tx, program), now=rehearsal["created_at"])
        plan = RehearsalPlan.model_validate(rehearsal["plan"])
        return cls(program, world, plan, {"trigger": rehearsal["trigger"]})

    async def rehearse(self, tx: Tx, ids: list[int]) -> Page:
        entries = [Entry(id) for id in ids]
        await judge_entries(tx, self.program, entries, self.shared, lock=False)
        if self.plan.as_new:
            entries = [e if e.refusal == "conditions" else Entry(e.subscriber_id) for e in entries]
        page = Page(Counter(("refused", e.refusal) for e in entries if e.refusal))
        admitted = [e.subscriber_id for e in entries if e.subscriber_id and not e.refusal]
        people = await load_subscribers(tx, admitted, self.program.paths_with_borrowed(self.world))
        skips = await self._find_skips(tx, people)
        history = await recent_sends(tx, people.keys())
        pause_at = time.monotonic() + _YIELD_SECONDS
        for (id, subscriber), reasons in zip(people.items(), skips, strict=True):
            past = history.get(id)
            sent = tuple((c, tuple(ats.values())) for c, ats in past.items()) if past else ()
            person = Person(subscriber, reasons, self._odds.deal(subscriber["external_id"]), sent)
            page.people[self._fate_of(person)].append((id, person))
            if time.monotonic() > pause_at:
                # Other lanes and sends share the event loop.
                await asyncio.sleep(0)
                pause_at = time.monotonic() + _YIELD_SECONDS
        return page

    def rehearse_nobody(self) -> Page:
        page, entry = Page(Counter()), Entry(None)
        apply_conditions(self.program, entry, self.shared, self.world.now)
        if entry.refusal:
            page.refusals["refused", entry.refusal] += 1
        else:
            nobody = Person(None, (None,) * len(self._kinds), self._odds.deal(""), ())
            page.people[Fate(self._facts(self.simulate(nobody)))].append((None, nobody))
        return page

    async def _find_skips(self, tx: Tx, people: dict[int, Json]) -> list[tuple[str | None, ...]]:
        """For each person, why consent would stop each kind of message."""
        columns = []
        for channel, topic, transactional, own in self._kinds:
            name = _ADDRESS_FIELDS.get(channel, "") if own else ""
            messages = [
                Addressee(id, channel, person.get(name), topic, transactional)
                for id, person in people.items()
            ]
            columns.append(await find_skips(tx, messages))
        return list(zip(*columns, strict=True)) if columns else [()] * len(people)

    def _fate_of(self, person: Person) -> Fate:
        if fate := self._by_likeness.get(self._key(person)):
            return fate
        simulation = self.simulate(person)
        if self._likeness.learn(simulation) or len(self._by_likeness) > _MOST_REMEMBERED:
            self._by_likeness.clear()
            self._by_facts.clear()
        facts = self._facts(simulation)
        fate = self._by_facts.setdefault(facts, Fate(facts))
        self._by_likeness[self._key(person)] = fate
        return fate

    def _key(self, person: Person) -> Hashable:
        return self._likeness.of(person.subscriber or {}, person.sent), person.skips, person.dealt

    def simulate(self, person: Person) -> Simulation:
        skips = dict(zip(self._kinds, person.skips, strict=True))

        def forbids(send: Send) -> str | None:
            own = (person.subscriber or {}).get(_ADDRESS_FIELDS.get(send.channel, ""))
            kind = (send.channel, send.topic, send.transactional)
            return skips.get((*kind, send.address == own), skips.get((*kind, True)))

        simulation = Simulation(
            *(self.program, self.world, person.subscriber),
            *(self._odds.expectations(person.dealt), forbids),
            sent=defaultdict(list, {channel: list(ats) for channel, ats in person.sent}),
        )
        simulation.begin(self.shared)
        simulation.run_until(self.world.now + timedelta(days=self.plan.days))
        return simulation

    def _facts(self, simulation: Simulation) -> tuple[Fact, ...]:
        run = simulation.journeys[0].run
        facts: list[Fact] = [("entered", node) for node in simulation.entered]
        stopped = {(message.send.node, message.reason) for message in simulation.messages}
        facts += [("failed", *failure) for failure in simulation.failures if failure not in stopped]
        for message in simulation.messages:
            node, channel = message.send.node, message.send.channel
            if message.status == "sent":
                facts.append(("sent", node, str(message.at.astimezone(self._zone).date()), channel))
            elif message.status != "pending":
                kind = "failed" if message.status == "dead" else "skipped"
                facts.append((kind, node, message.reason))
        return (*facts, ("rest", run.node, run.status))


def compiled(rehearsal: Row) -> Program:
    program, problems = compile_document(rehearsal["document"], rehearsal["workflow_id"])
    if program is None or problems:
        raise Invalid.of(problems)
    return program
