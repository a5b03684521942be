"""Playing a scenario's story on the simulator."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from rumbo.actions.split import CHOSEN_BRANCHES
from rumbo.engine.calendar import instant_of, rfc3339
from rumbo.engine.checks import check_program
from rumbo.engine.given import Given
from rumbo.engine.messages import Send
from rumbo.engine.model import Json, StepId, find
from rumbo.engine.program import Program, compile_document
from rumbo.engine.project import SYSTEM
from rumbo.engine.run import Signal
from rumbo.engine.simulation import Simulation
from rumbo.engine.subscriber import STORED_FIELDS
from rumbo.errors import Invalid
from rumbo.scenarios.comparing import difference, whereabouts
from rumbo.scenarios.files import File, naming
from rumbo.scenarios.model import Beat, Person, Scenario, ScenarioFile
from rumbo.scenarios.offline import CONNECTOR, offline_world

_BEGINNING = datetime.fromisoformat("2027-01-04T10:00")


@dataclass(frozen=True, slots=True)
class Verdict:
    name: str
    failure: str | None


def play_file(file: File) -> Iterator[Verdict]:
    """Raises `Invalid` if the file, or its workflow, cannot be played at all."""
    with naming(file):
        plays = ScenarioFile.model_validate(file.document)
        source = plays.workflow and File(file.path.parent / plays.workflow)
        if not (source := source or file.neighbour("workflow", file.key)):
            raise Invalid(f"There is no {file.key}.yaml beside it. Name its file as `workflow`.")
    with naming(source):
        program, problems = compile_document(source.document)
        if program is None or problems:
            raise Invalid.of(problems)
    for number, scenario in enumerate(plays.scenarios):
        with naming(source):
            play = _Play(source, program, plays, scenario)
            checked = check_program(program, play.simulation.world) if number == 0 else ()
            if errors := [problem for problem in checked if problem.severity == "error"]:
                raise Invalid.of(errors)
        yield Verdict(scenario.name, play.failure())


class _Play:
    def __init__(
        self, source: File, program: Program, plays: ScenarioFile, scenario: Scenario
    ) -> None:
        self.program, self.scenario = program, scenario
        self.zone = ZoneInfo(scenario.subscriber.timezone or plays.timezone)
        now = self._instant(scenario.now or _BEGINNING)
        world = offline_world(source, program, plays.timezone, plays.settings, now)
        world.catalog[CHOSEN_BRANCHES] = scenario.branches
        responses = {
            index: (timedelta(), Given(response=scenario.responses[node.step]))
            for index, node in enumerate(program.nodes)
            if node.action.assumes == "response" and node.step in scenario.responses
        }
        subscriber = self._subscriber(scenario.subscriber)
        self.simulation = Simulation(program, world, subscriber, responses, self._forbids)
        self.checked = 0

    def _instant(self, at: datetime) -> datetime:
        return at if at.tzinfo else instant_of(at.date(), at.time(), self.zone)

    def _subscriber(self, person: Person) -> Json:
        events = {name: rfc3339(self._instant(at)) for name, at in person.events.items()}
        blank: Json = {**dict.fromkeys(STORED_FIELDS), "attributes": {}, "tags": []}
        devices = [{"token": one, "platform": "android", "kind": "token"} for one in person.devices]
        own = {"external_id": person.external_id, "segments": person.segments}
        return person.applied_to(blank) | own | {"events": events, "devices": devices}

    def _forbids(self, send: Send) -> str | None:
        if send.channel in self.scenario.subscriber.opted_out and not send.transactional:
            return f"The person has opted out of {send.channel}."
        return None

    def failure(self) -> str | None:
        if misfit := next(self._misfits(), None):
            return misfit
        story, trigger = self.scenario.story, self.program.trigger.trigger_type
        if trigger not in ("event", "message.inbound") and all(b.start is None for b in story):
            self._play(Beat(start={}))
        for number, beat in enumerate(story, start=1):
            if failure := self._play(beat):
                return f"At item {number} of the story: {failure}"
        return None

    def _misfits(self) -> Iterator[str]:
        nodes = self.program.nodes
        for step, branch in self.scenario.branches.items():
            last = [node.action for node in nodes if node.step == step and node.is_last]
            if not any(
                a.chance(0, step, "") and branch in dict(find(a, StepId)).values() for a in last
            ):
                yield f"branches: The step '{step}' has no split that leads to '{branch}'."
        answered = {nodes[index].step for index in self.simulation.expectations}
        for step in self.scenario.responses.keys() - answered:
            yield f"responses: There is no step '{step}' with an outside read."

    def _play(self, beat: Beat) -> str | None:
        simulation, trigger = self.simulation, self.program.trigger
        until = simulation.world.now
        if beat.expect:
            finished = simulation.finished[self.checked :]
            if beat.expect.messages is not None:
                self.checked = len(simulation.finished)
            return difference(beat.expect, simulation, finished, self.zone)
        if beat.wait:
            until += beat.wait.length
        elif beat.start is not None:
            self._enter(beat.start)
        elif beat.event:
            simulation.happen(beat.event.name, beat.event.data)
            if (trigger.trigger_type, trigger.listens_to()) == ("event", beat.event.name):
                self._enter({"trigger": {"event": beat.event.name, "data": beat.event.data}})
        elif beat.update:
            simulation.subscriber = beat.update.applied_to(simulation.subscriber or {})
            simulation.tell(Signal("changed"))
        elif not simulation.give(Given(reply=beat.reply, decision=beat.decision)):
            if beat.reply is None or trigger.trigger_type != "message.inbound":
                what = "decision" if beat.decision else "reply"
                return f"Nothing is waiting for this {what}. {whereabouts(simulation)}"
            self._enter({"trigger": self._inbound(beat.reply)})
        simulation.run_until(until)
        return None

    def _enter(self, context: Json) -> None:
        trigger = {
            "type": self.program.trigger.trigger_type,
            "entity_id": str(self.simulation.world.project.id),
            "actor": SYSTEM.as_json(),
            "data": {},
        }
        self.simulation.enter({**context, "trigger": trigger | (context.get("trigger") or {})})

    def _inbound(self, text: str) -> Json:
        person = self.scenario.subscriber
        return {
            "sender_identifier": person.phone or person.external_id,
            "sender_name": person.name,
            "channel_type_code": "whatsapp",
            "entity_channel_account_id": CONNECTOR.id,
            "message_text": text,
            "message_type": "text",
            "received_at": rfc3339(self.simulation.world.now),
            "is_first_message": not self.simulation.journeys,
        }
