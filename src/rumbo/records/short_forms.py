"""Decision rules and webhook subscriptions: workflows of one action, each saved as one form."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from rumbo.audience.subscribers import find_subscribers, load_subscribers
from rumbo.db.runtime import Tx
from rumbo.delivery.connectors import configure_connector, provider_of, shown_config
from rumbo.engine.entry import Entry
from rumbo.engine.filters import Evidence, Predicate
from rumbo.engine.interpreter import advance
from rumbo.engine.model import Json, Model, Name, example
from rumbo.engine.program import Program
from rumbo.engine.records import SUBSCRIBER, RecordChange
from rumbo.engine.run import Run, Turn
from rumbo.errors import Conflict, Fault, Forbidden, Invalid, NotFound
from rumbo.records.objects import load_objects
from rumbo.records.records import load_fields
from rumbo.records.triggering import entry_for, name_subscribers
from rumbo.runs.entry import judge_entries
from rumbo.triggers.record import Record
from rumbo.web.callers import Caller
from rumbo.web.paging import Answer, Window
from rumbo.web.permissions import permission
from rumbo.workflows.publishing import find_problems, publish, save_draft, set_enabled
from rumbo.workflows.versions import load_version, load_world

READ_RULES = permission("rules:read", "See decision rules and webhook subscriptions", "viewer")
WRITE_RULES = permission("rules:write", "Change and test rules and subscriptions", "admin")

_SELECT = """
SELECT w.id, w.key, w.enabled, w.version_id, v.document
FROM workflows w JOIN workflow_versions v ON v.id = w.version_id
"""
_REFUSALS = {
    "once": "It runs only once for each record, and has for this one.",
    "not_while_inside": "Its earlier run for this record is still waiting.",
    "cooldown": "It ran for this record too recently.",
}


class Form(Model):
    name: Name
    enabled: bool = True
    conditions: list[Any] = Field(default_factory=list)
    """A filter, which sees `record` and, on an update, `previous`."""


class SavedForm(Answer):
    key: str
    """Of its workflow too."""
    name: str
    enabled: bool
    object: str | None
    events: list[str]
    conditions: list[Any]
    warnings: list[Fault] = Field(default_factory=list)
    """Lists leave them out."""


class RecordTrial(Model):
    model_config = example({"record_id": "A-17"})

    record_id: Name | None = None
    """Not needed by a subscription to Rumbo's own events."""


@dataclass(frozen=True, slots=True)
class Stored:
    key: str
    enabled: bool
    document: Json
    program: Program

    @property
    def config(self) -> Json:
        return dict(self.document["steps"][0]["actions"][0].get("config", {}))

    def described(self) -> Json:
        trigger = self.program.trigger.model_dump(include={"object", "events"})
        return {
            "key": self.key,
            "name": self.program.document.name,
            "enabled": self.enabled,
            "object": trigger.get("object"),
            "events": trigger["events"],
            "conditions": self.document["trigger"].get("conditions", []),
        }


@dataclass(frozen=True, slots=True)
class FormKind:
    noun: str
    action_type: str
    trigger_types: tuple[str, ...]
    config_at: str
    """What comes before the name of one of the action's fields, in the form."""

    def _fits(self, document: str) -> str:
        triggers = ", ".join(f"'{name}'" for name in self.trigger_types)
        return f"""coalesce({document} #>> '{{trigger,type}}' IN ({triggers})
            AND {document} #>> '{{steps,0,actions,0,action_type}}' = '{self.action_type}'
            AND {document} #> '{{steps,0,actions,1}}' IS NULL
            AND {document} #> '{{steps,1}}' IS NULL, false)"""

    async def page(
        self, tx: Tx, paging: Window, object: str | None = None, key: str | None = None
    ) -> tuple[list[Stored], str | None]:
        fits = self._fits("v.document").replace("{", "{{").replace("}", "}}")
        filters = {f"{fits} AND {{0}}": True, "w.listens_to = {0}": object, "w.key = {0}": key}
        rows, cursor = await paging.fetch(tx, _SELECT, filters, "w")
        forms = [
            Stored(key, enabled, document, (await load_version(tx, version_id)).program)
            for _, key, enabled, version_id, document in rows
        ]
        return forms, cursor

    async def find(self, tx: Tx, key: str) -> Stored:
        forms, _ = await self.page(tx, Window(1, None), key=key)
        if not forms:
            raise NotFound(f"There is no {self.noun} '{key}'.")
        return forms[0]

    async def lock_draft(self, tx: Tx, key: str) -> Json:
        """The document that saving would replace: none, or one that the form can hold."""
        row = await tx.fetchrow(
            f"SELECT draft, {self._fits('draft')} AS fits FROM workflows"
            " WHERE project_id = current_project() AND key = $1 FOR NO KEY UPDATE",
            key,
        )
        if row and not row["fits"]:
            raise Conflict(f"The workflow '{key}' is not a {self.noun}. Use the editor for it.")
        return row["draft"] if row else {}

    async def save(self, tx: Tx, key: str, form: Form, trigger: Json, config: Json) -> None:
        """Publishes it. What the editor has added to it is kept."""
        earlier = await self.lock_draft(tx, key)
        step: Json = earlier["steps"][0] if earlier else {"id": "main", "actions": [{}]}
        action = step["actions"][0] | {"action_type": self.action_type, "config": config}
        if earlier and earlier["trigger"]["type"] == trigger["type"]:
            trigger = earlier["trigger"] | trigger
        document = earlier | {
            "name": form.name,
            "trigger": trigger | {"conditions": form.conditions},
            "steps": [step | {"actions": [action]}],
        }
        await save_draft(tx, key, document)
        try:
            await publish(tx, key)
        except Invalid as refusal:
            raise Invalid.of([self._in_the_form(fault) for fault in refusal.faults]) from None
        await set_enabled(tx, key, form.enabled)

    async def warnings(self, tx: Tx, form: Stored) -> list[Fault]:
        return [self._in_the_form(one) for one in await find_problems(tx, form.document)]

    def _in_the_form(self, fault: Fault) -> Fault:
        path = re.sub(r"^steps\.[^.]+\.actions\.0\.config\.?", self.config_at, fault.path)
        return Fault(path=path.removeprefix("trigger.").rstrip("."), message=fault.message)

    async def save_endpoint(
        self, tx: Tx, caller: Caller, key: str, connector: str, field: str, config: Json
    ) -> None:
        """Stores the form's `field` as a webhook connector, which keeps its secrets."""
        if "connectors:write" not in caller.permissions:
            raise Forbidden("This needs the scope connectors:write.")
        forms, _ = await self.page(tx, Window(1, None), key=key)
        is_its_own = forms and (connector.startswith(key) or connector in forms[0].config.values())
        if not is_its_own and await load_endpoint(tx, connector) is not None:
            raise Conflict(f"There is already a connector '{connector}'. Choose another key.")
        try:
            await configure_connector(tx, connector, "webhook", config)
        except Invalid as refusal:
            faults = [
                Fault(path=fault.path.replace("config", field, 1), message=fault.message)
                for fault in refusal.faults
            ]
            raise Invalid.of(faults) from None


async def load_endpoint(tx: Tx, connector: str | None) -> Json | None:
    """A connector's config, with its secrets masked."""
    row = await tx.fetchrow(
        "SELECT * FROM connectors WHERE project_id = current_project() AND key = $1", connector
    )
    provider = provider_of(tx, row) if row else None
    return shown_config(provider) if provider else None


async def try_out(
    tx: Tx, form: Stored, record_id: str | None, event: str | None = None
) -> tuple[Turn, str | None]:
    """What the action would do with the record, and why a save would not get that far.

    The interpreter is pure, so nothing comes of it unless the caller stores the effects.
    """
    program = form.program
    entry = await _entry(tx, program, record_id)
    context = entry.context or {}
    await judge_entries(tx, program, [entry], {}, lock=False)
    people = [entry.subscriber_id] if entry.subscriber_id else []
    subscriber = (await load_subscribers(tx, people, program.paths)).get(entry.subscriber_id or 0)
    obstacle = None
    if not form.enabled:
        obstacle = "It is switched off."
    elif entry.refusal == "conditions":
        obstacle = _failed_condition(tx, program, context | {"subscriber": subscriber})
    elif entry.refusal:
        obstacle = _REFUSALS.get(entry.refusal, entry.refusal)
    if event:
        context["trigger"]["event"] = event
    run = Run(0, 0, entry.subscriber_id, context=context)
    return advance(program, run, subscriber, await load_world(tx, program)), obstacle


async def _entry(tx: Tx, program: Program, record_id: str | None) -> Entry:
    trigger = program.trigger
    if not isinstance(trigger, Record):
        return entry_for(tx, trigger.trigger_type, RecordChange("test", "test", "test", {}))
    if record_id is None:
        raise Invalid.at("record_id", "Name a record.")
    object = str(trigger.object)
    fields = (await load_fields(tx, object, [record_id])).get(record_id)
    if fields is None and not (await load_objects(tx, {object}))[object]["external"]:
        raise Invalid.at("record_id", f"There is no record '{record_id}' of '{object}'.")
    entry = entry_for(
        tx, "record", RecordChange(object, record_id, trigger.events[0], fields or {})
    )
    if object == SUBSCRIBER:
        entry.subscriber_id = (await find_subscribers(tx, [record_id])).get(record_id)
    await name_subscribers(tx, trigger.subscriber, [entry], create=False)
    return entry


def _failed_condition(tx: Tx, program: Program, context: Json) -> str:
    for position, condition in enumerate(program.trigger.conditions.root, start=1):
        evidence: Evidence = []
        if not condition.compile()(context, tx.now, evidence):
            seen = ""
            if isinstance(condition, Predicate):
                value = evidence[0][1]
                seen = f": {condition.field} " + (
                    "has no value" if value is None else f"is {value}"
                )
            return f"The record does not meet condition {position}{seen}."
    return "The record does not meet the conditions."
