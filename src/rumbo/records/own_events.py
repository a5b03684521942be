"""Rumbo's own events, as arrivals for `rumbo.event` workflows.

What such a workflow does raises none, or a webhook about deliveries would report itself for ever.
"""

from collections.abc import Sequence

from rumbo.audience.subscribers import load_subscribers
from rumbo.consent.opt_outs import Choice, consent_changed
from rumbo.db.runtime import Tx, by_key
from rumbo.delivery.deliveries import Delivery
from rumbo.delivery.outcomes import Result, deliveries_finished, storable
from rumbo.delivery.statuses import statuses_advanced
from rumbo.engine.model import Json
from rumbo.engine.records import SUBSCRIBER, RecordChange, depth_after
from rumbo.engine.run import ENDED, Turn
from rumbo.providers.callbacks import StatusUpdate
from rumbo.records.triggering import OWN_EVENTS, entry_for
from rumbo.runs.batch import runs_advanced
from rumbo.runs.triggering import find_listeners
from rumbo.triggers.own_event import OwnEvent


async def announce_events(tx: Tx, events: Sequence[tuple[RecordChange, int | None]]) -> None:
    """Each comes with the id of the subscriber whom it is about."""
    events = [event for event in events if event[0].event in tx.project.uses]
    if not events:
        return
    for listener in await find_listeners(tx, OWN_EVENTS, ["rumbo"]):
        trigger = listener.version.program.trigger
        assert isinstance(trigger, OwnEvent)
        entries = [
            entry_for(tx, OWN_EVENTS, change, subscriber_id)
            for change, subscriber_id in events
            if change.event in trigger.events
        ]
        await listener.enter(tx, entries)


def _is_echo(context: Json | None) -> bool:
    return bool((context or {}).get("trigger", {}).get("type") == OWN_EVENTS)


async def _external_ids(tx: Tx, ids: set[int | None]) -> dict[int | None, str]:
    subscribers = await load_subscribers(tx, [id for id in ids if id])
    return {id: subscriber["external_id"] for id, subscriber in subscribers.items()}


async def _announce_deliveries(
    tx: Tx, outcomes: Sequence[tuple[Delivery, str | None, str | None]]
) -> None:
    outcomes = [one for one in outcomes if f"delivery.{one[1]}" in tx.project.uses]
    if not outcomes:
        return
    rows = await tx.fetch(
        f"SELECT r.id, r.context FROM unnest($1::bigint[]) run, runs r WHERE {by_key('r', 'run')}",
        list({delivery.run_id for delivery, _, _ in outcomes if delivery.run_id}),
    )
    contexts = {row["id"]: row["context"] for row in rows}
    people = await _external_ids(tx, {delivery.subscriber_id for delivery, _, _ in outcomes})
    events = []
    for delivery, status, reason in outcomes:
        if not _is_echo(context := contexts.get(delivery.run_id)):
            fields = {
                "channel": delivery.channel,
                "status": status,
                "reason": storable(reason),
                "address": delivery.address,
                "subscriber": people.get(delivery.subscriber_id),
                "execution_id": delivery.execution_id and str(delivery.execution_id),
                "run_id": delivery.run_id and str(delivery.run_id),
            }
            name, depth = f"delivery.{status}", depth_after(context)
            change = RecordChange("delivery", str(delivery.id), name, fields, depth=depth)
            events.append((change, delivery.subscriber_id))
    await announce_events(tx, events)


@deliveries_finished.listen
async def _on_outcomes(tx: Tx, results: Sequence[Result]) -> None:
    if OWN_EVENTS in tx.project.uses:
        await _announce_deliveries(tx, [(r.delivery, r.status, r.reason) for r in results])


@statuses_advanced.listen
async def _on_reports(tx: Tx, moves: Sequence[tuple[Delivery, StatusUpdate]]) -> None:
    # `sent` has been announced as an outcome.
    await _announce_deliveries(
        tx, [(d, u.status, u.reason) for d, u in moves if u.status != "sent"]
    )


@runs_advanced.listen
async def _on_ended_runs(tx: Tx, turns: Sequence[Turn]) -> None:
    if OWN_EVENTS not in tx.project.uses:
        return
    events = []
    for turn in turns:
        run, context = turn.run, turn.context
        # A run that had already ended has no trail in this turn.
        if run.status in ENDED and turn.trail and not _is_echo(context):
            fields = {
                "status": run.status,
                "workflow_id": str(turn.workflow_id),
                "workflow_name": context["workflow"]["workflow_name"],
                "execution_id": str(run.execution_id),
                "subscriber": context.get("subscriber", {}).get("external_id"),
            }
            name, depth = f"run.{run.status}", depth_after(context)
            change = RecordChange("run", str(run.id), name, fields, depth=depth)
            events.append((change, run.subscriber_id))
    await announce_events(tx, events)


@consent_changed.listen
async def _on_opt_outs(tx: Tx, choices: Sequence[Choice]) -> None:
    name = "subscriber.opted_out"
    if name not in tx.project.uses:
        return
    people = await _external_ids(tx, {choice.subscriber_id for choice in choices})
    events = [
        (RecordChange(SUBSCRIBER, people[id], name, {"channel": channel, "topic": topic}), id)
        for id, channel, topic, subscribed in choices
        if not subscribed and id in people
    ]
    await announce_events(tx, events)
