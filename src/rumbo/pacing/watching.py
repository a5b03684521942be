"""Telling runs of their person's events and changes, and counting conversions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

# Imported for its listener, which must come first: an event may start the run that the next wakes.
import rumbo.runs.triggering  # noqa: F401
from rumbo.audience.events import Event, events_recorded
from rumbo.audience.subscribers import load_subscribers, subscribers_changed
from rumbo.db.runtime import Row, Tx
from rumbo.engine.calendar import rfc3339
from rumbo.engine.model import Json
from rumbo.engine.program import Program, paths_in
from rumbo.engine.run import ENDED, Signal
from rumbo.engine.subscriber import SubscriberChanged
from rumbo.projects.projects import note_use
from rumbo.runs.signals import send_signals
from rumbo.workflows.publishing import workflow_changed
from rumbo.workflows.versions import load_version

_EXIT_CONDITIONS = "exit conditions"
_CHANGED = Signal("changed")


@workflow_changed.listen
async def _note_what_is_watched(tx: Tx, _before: Row, after: Row) -> None:
    program = (await load_version(tx, after["version_id"])).program
    goal = program.document.goal
    names = [f"event {name}" for name in (*program.watched_events, *([goal.event] if goal else ()))]
    await note_use(tx, [*names, *([_EXIT_CONDITIONS] if program.exit_conditions else ())])


@subscribers_changed.listen
async def _check_exits(tx: Tx, changes: Mapping[int, SubscriberChanged]) -> None:
    if _EXIT_CONDITIONS not in tx.project.uses:
        return
    rows = await tx.fetch(
        "SELECT execution_id, id, version_id FROM runs WHERE subscriber_id = ANY($1)"
        " AND status IN ('waiting', 'waiting_for_reply', 'paused_error')",
        [id for id, change in changes.items() if change.before],
    )
    programs = await _programs(tx, rows)
    await send_signals(tx, [(r[0], r[1], _CHANGED) for r in rows if programs[r[2]].exit_conditions])


@events_recorded.listen
async def _tell_runs(tx: Tx, events: Sequence[tuple[int, Event]]) -> None:
    uses = tx.project.uses
    watched = {id for id, event in events if f"event {event.name}" in uses and event.is_news(tx)}
    if not watched:
        return
    news = defaultdict(list)
    for subscriber_id, event in events:
        if subscriber_id in watched and event.is_news(tx):
            occurred_at = rfc3339(min(event.occurred_at or tx.now, tx.now))
            data = {"name": event.name, "data": event.data, "occurred_at": occurred_at}
            news[subscriber_id].append(data)
    runs = await tx.fetch(
        """
        SELECT id, execution_id, workflow_id, version_id, subscriber_id, status, created_at,
               CASE WHEN created_at = $2 THEN context END AS new_context
        FROM runs WHERE subscriber_id = ANY($1) ORDER BY id DESC
        """,
        *(list(news), tx.now),
    )
    programs = await _programs(tx, runs)
    signals, hopeful = [], []
    for run in runs:
        program = programs[run["version_id"]]
        goal = program.document.goal
        for data in _after_its_trigger(run, news[run["subscriber_id"]]):
            if data["name"] in program.watched_events and run["status"] not in ENDED:
                signals.append((run["execution_id"], run["id"], Signal("event", data=data)))
            if goal and goal.event == data["name"] and goal.is_open(run["created_at"], tx.now):
                hopeful.append((run, program, data))
    await send_signals(tx, signals)
    if hopeful:
        await _convert(tx, hopeful)


def _after_its_trigger(run: Row, events: list[Json]) -> Iterator[Json]:
    """A run that one of these very events has started hears only those that follow it."""
    remaining = iter(events)
    trigger = (run["new_context"] or {}).get("trigger", {})
    if trigger.get("type") == "event":
        for event in remaining:
            if (event["name"], event["data"]) == (trigger["event"], trigger["data"]):
                break
    return remaining


async def _convert(tx: Tx, hopeful: list[tuple[Row, Program, Json]]) -> None:
    """The runs come newest first. An event converts one run of each workflow: the newest."""
    paths = {path for _, program, _ in hopeful for _, path in paths_in(program.document.goal)}
    contexts, subscribers = {}, {}
    if paths:
        ids = {run["subscriber_id"] for run, _, _ in hopeful}
        subscribers = await load_subscribers(tx, ids, paths)
        for run_id, shared, own in await tx.fetch(
            "SELECT id, (SELECT shared_context FROM executions WHERE id = execution_id), context"
            " FROM runs WHERE project_id = current_project() AND id = ANY($1)",
            [run["id"] for run, _, _ in hopeful],
        ):
            contexts[run_id] = {**shared, **(own or {})}
    converted: dict[tuple[int, int], Row] = {}
    for run, program, event in hopeful:
        goal, subscriber = program.document.goal, subscribers.get(run["subscriber_id"])
        context = {**contexts.get(run["id"], {}), "subscriber": subscriber}
        if goal and goal.is_met(event, context, tx.now):
            converted.setdefault((run["workflow_id"], id(event)), run)
    await tx.write(
        """
        INSERT INTO conversions (run_id, workflow_id, subscriber_id, created_at)
        SELECT *, $4::timestamptz FROM unnest($1::bigint[], $2::bigint[], $3::bigint[])
        ON CONFLICT DO NOTHING
        """,
        sorted({(r["id"], r["workflow_id"], r["subscriber_id"]) for r in converted.values()}),
        tx.now,
    )


async def _programs(tx: Tx, runs: Sequence[Row]) -> dict[int, Program]:
    return {id: (await load_version(tx, id)).program for id in {r["version_id"] for r in runs}}
