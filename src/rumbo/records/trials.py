"""Trying a decision rule or a subscription on a record."""

from rumbo.audience.subscribers import find_subscribers, load_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.entry import Entry
from rumbo.engine.filters import Evidence, Predicate
from rumbo.engine.interpreter import advance
from rumbo.engine.model import Json, Model, Name, example
from rumbo.engine.program import Program
from rumbo.engine.records import SUBSCRIBER, RecordChange
from rumbo.engine.run import Run, Turn
from rumbo.errors import Invalid
from rumbo.records.objects import load_objects
from rumbo.records.records import load_fields
from rumbo.records.short_forms import Stored
from rumbo.records.triggering import entry_for, name_subscribers
from rumbo.runs.entry import judge_entries
from rumbo.triggers.record import Record
from rumbo.workflows.versions import load_world

_REFUSALS = {
    "once": "It runs only once for each record, and has for this one.",
    "not_while_inside": "Its earlier run for this record is still waiting.",
    "cooldown": "It ran for this record too recently.",
}


class RecordTrial(Model):
    model_config = example({"record_id": "A-17"})

    record_id: Name | None = None
    """Not needed by a subscription to Rumbo's own events."""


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
