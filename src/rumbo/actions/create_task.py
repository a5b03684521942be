from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from pydantic import ConfigDict, model_validator

from rumbo.engine.action import Action, Issue, Preset
from rumbo.engine.addresses import web_address
from rumbo.engine.fan_out import WorkflowKey
from rumbo.engine.filters import Filter
from rumbo.engine.given import Given, Later
from rumbo.engine.messages import CAPTURE, ConnectorKey
from rumbo.engine.model import Json, StepId
from rumbo.engine.project import World
from rumbo.engine.records import ObjectName, record_of
from rumbo.engine.run import ActionFailed, End, Goto, Ignore, Outcome, Signal, Turn, Wait
from rumbo.engine.scalars import as_instant
from rumbo.engine.tasks import (
    MAX_DESCRIPTION,
    URGENT,
    OpenTask,
    Quote,
    Terms,
    one_line,
    quote_record,
)
from rumbo.engine.templates import Template

_FIELDS = ("id", "status", "outcome", "comment", "decided_by")


class _Question(Action):
    """A base of its own puts these first in forms."""

    title: Template
    description: Template | None = None


class CreateTask(Terms, _Question):
    """Ask a person to decide. The run waits, and goes on with task.outcome, whichever it is."""

    model_config = ConfigDict(json_schema_extra={"x-channel": "webhook"})

    action_type = "task.create"
    label = "Ask for a decision"
    ui_category = "flow"
    namespace = "task"
    output_schema = {f"task.{name}": "string" for name in _FIELDS}
    catalogs = ("role", "connector")
    assumes = "decision"
    presets = [
        Preset(id="create_task", label="Ask for a decision", icon="gavel", config={"title": ""})
    ]

    urgent_if: Filter | None = None
    """Raises the priority to urgent."""
    due_at: Template | None = None
    """An RFC 3339 instant, instead of due_in_minutes."""
    object: ObjectName | None = None
    """With record_id. By default, the task is about the run's record or subscriber."""
    record_id: Template | None = None
    on_resolve_workflow: WorkflowKey | None = None
    callback_connector: ConnectorKey | None = None
    """A webhook connector that is told when the task is resolved, cancelled or expires."""
    callback_url: Template | None = None
    """Instead of a connector. The callback then goes unsigned."""
    correlation_id: Template | None = None
    on_expired_step: StepId | None = None
    """Without one, a run whose task expires ends as cancelled."""
    on_cancelled_step: StepId | None = None
    """Without one, a run whose task is cancelled ends as cancelled."""

    @model_validator(mode="before")
    @classmethod
    def _holds_no_secret(cls, config: Any) -> Any:
        if isinstance(config, dict) and "callback_secret" in config:
            raise ValueError("A workflow holds no secrets: use a callback_connector that has it.")
        return config

    @model_validator(mode="after")
    def _pairs(self) -> Self:
        if (self.object is None) != (self.record_id is None):
            raise ValueError("Give object and record_id together.")
        if self.callback_connector and self.callback_url:
            raise ValueError("Give callback_connector or callback_url, not both.")
        return self

    def waits(self) -> bool:
        return True

    def check(self, world: World) -> Iterable[Issue]:
        yield from self.warnings(world.catalog)
        yield from self._check_connector(world)

    def _check_connector(self, world: World) -> Iterable[Issue]:
        routes = world.catalog["connector"]
        webhooks = [key for key, route in routes.items() if route.channel == "webhook"]
        is_captured = not webhooks and CAPTURE in routes
        if self.callback_connector not in (None, *webhooks) and not is_captured:
            message = f"There is no webhook connector '{self.callback_connector}'."
            yield Issue(field="callback_connector", message=message)

    def run(self, turn: Turn) -> Outcome:
        # If this fails and the workflow goes on, an earlier approval must not answer for it.
        turn.replace("task", {})
        for issue in self._check_connector(turn.world):
            raise ActionFailed(issue.message, always_pause=True)
        title = one_line(turn.render(self.title))
        if not title:
            raise ActionFailed("The task's title came out empty.")
        about = (self.object, self._short(turn, self.record_id)) if self.object else None
        object, record_id = about or record_of(turn.context) or (None, None)
        urgent_if = self.urgent_if
        is_urgent = (
            urgent_if and urgent_if.root and urgent_if.holds(turn.context, turn.world.now, [])
        )
        task = OpenTask(
            terms=self,
            title=title,
            description=(turn.render(self.description) or "")[:MAX_DESCRIPTION] or None,
            quotes=self._quotes(turn.context, object, record_id),
            priority=URGENT if is_urgent else self.priority,
            due_at=self._due(turn),
            object=object,
            record_id=record_id,
            correlation_id=self._short(turn, self.correlation_id),
            on_resolve_workflow=self.on_resolve_workflow,
            source=f"rule {turn.context['workflow']['workflow_name']}",
            callback_connector=self.callback_connector,
            callback=self._callback(turn),
            awaited=turn.run.sequence,
        )
        turn.effects.append(task)
        turn.replace("task", {"status": "pending"})
        return Wait(memo={"task": True})

    def _quotes(self, context: Json, object: str | None, record_id: str | None) -> list[Quote]:
        """None unless the task is about the run's record, and Rumbo holds that record."""
        is_held = context["trigger"].get("event") in ("insert", "update", "task")
        if not is_held or "record" not in context or record_of(context) != (object, record_id):
            return []
        printed = self.title.paths | (self.description.paths if self.description else set())
        return quote_record(printed, context)

    def _short(self, turn: Turn, template: Template | None) -> str | None:
        text: str = (turn.render(template) or "").strip()
        if len(text) > 200:
            raise ActionFailed(f"An id has at most 200 characters: {text[:40]}…")
        return text or None

    def _due(self, turn: Turn) -> datetime | None:
        if self.due_at is None:
            return self.due_from(turn.world.now)
        text = turn.render(self.due_at).strip()
        if (instant := as_instant(text)) is None or not 1900 <= instant.year < 2200:
            raise ActionFailed(f"The due date {text[:40]!r} is not an RFC 3339 instant.")
        return instant

    def _callback(self, turn: Turn) -> Json | None:
        try:
            return (
                {"url": web_address(turn.render(self.callback_url))} if self.callback_url else None
            )
        except ValueError as error:
            raise ActionFailed(f"The callback_url is not usable. {error}") from None

    def resume(self, turn: Turn, signal: Signal) -> Outcome | Ignore:
        if signal.kind != "task":
            return Ignore()
        task = turn.note = {name: signal.data.get(name) for name in _FIELDS}
        turn.replace("task", task)
        if task["status"] == "resolved":
            return None
        if task["status"] == "expired":
            step, reason = self.on_expired_step, "Its task expired."
        else:
            step, reason = self.on_cancelled_step, "Its task was cancelled."
        return Goto(step) if step else End("cancelled", reason)

    def assume(self, turn: Turn, given: Given) -> Signal | Later | None:
        decision = given.decision
        if decision and any(option.id == decision.outcome for option in self.options):
            return Signal("task", data={"status": "resolved", **decision.model_dump()})
        opened = [effect for effect in turn.effects if isinstance(effect, OpenTask)]
        if decision is None and opened and (expires_at := opened[-1].expires_at):
            return Later(expires_at, Signal("task", data={"status": "expired"}))
        return None
