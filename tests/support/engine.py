"""Drives the pure interpreter, with no database."""

from collections import defaultdict
from copy import deepcopy
from datetime import datetime
from uuid import UUID

from rumbo.audience.subscribers import blank_subscriber
from rumbo.engine.checks import check_program
from rumbo.engine.interpreter import advance
from rumbo.engine.messages import CAPTURE, Route
from rumbo.engine.program import compile_document
from rumbo.engine.project import SYSTEM, Project, ProjectSettings, World
from rumbo.engine.run import Run, Signal

NOW = "2027-07-06T12:00:00Z"


def world(now=NOW, timezone="America/Guatemala", **settings):
    project = Project(UUID(int=1), "Tests", timezone, True, ProjectSettings(**settings))
    catalog = defaultdict(dict, connector={CAPTURE: Route(1, CAPTURE, "any")})
    return World(project, datetime.fromisoformat(now), catalog)


def problems_of(document, **options):
    program, problems = compile_document(document)
    return problems + (check_program(program, world(**options)) if program else [])


class Walk:
    def __init__(self, document, subscriber=None, context=None, now=NOW):
        self.program, problems = compile_document(document)
        assert not problems
        self.world = world(now)
        self.subscriber = blank_subscriber("ana") | (subscriber or {})
        trigger = {"type": "manual", "actor": SYSTEM.as_json(), "data": {}}
        context = context or {}
        self.run = Run(1, 1, 1, context=context | {"trigger": trigger | context.get("trigger", {})})

    @property
    def now(self):
        return self.world.now

    @property
    def step(self):
        return self.program.nodes[self.run.node].step

    def go(self, signal=None):
        """One turn. The signal `{"kind": "timer"}` moves the clock to the end of the wait."""
        signals = [Signal(**signal)] if signal else []
        if signal == {"kind": "timer"}:
            self.world, signals = world(self.run.wake_at.isoformat()), []
        before = deepcopy((self.run, self.subscriber))
        self.turn = advance(self.program, self.run, self.subscriber, self.world, signals)
        assert (self.run, self.subscriber) == before, "The interpreter changed its arguments."
        self.run, self.subscriber = self.turn.run, self.turn.subscriber
        return self.turn
