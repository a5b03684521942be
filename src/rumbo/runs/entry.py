"""Starting runs for entries, and recording those that are refused."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from rumbo.audience.subscribers import load_subscribers, lock_subscribers
from rumbo.db.runtime import Tx, dumps
from rumbo.engine.entry import (
    RESTARTED,
    Earlier,
    apply_conditions,
    apply_reentry,
    joining,
    needs_history,
)
from rumbo.engine.entry import Entry as Entry
from rumbo.engine.model import Json
from rumbo.engine.program import Program
from rumbo.engine.run import ENDED, KEPT
from rumbo.runs.counts import add_counts
from rumbo.runs.signals import send_signals
from rumbo.workflows.versions import Version, load_version

# The wake time of a bulk run that has not begun. Runs that resume go before these.
UNSTARTED = datetime(1970, 1, 1, tzinfo=UTC)

_Identity = tuple[int | None, str | None]


def trigger_context(tx: Tx, trigger_type: str, data: Json, **fields: object) -> Json:
    """The `trigger` of a run that the transaction's actor has caused."""
    actor, project = tx.actor.as_json(), str(tx.project.id)
    return {"type": trigger_type, "entity_id": project, "actor": actor, "data": data, **fields}


async def enter(
    tx: Tx,
    version: Version,
    execution_id: int,
    entries: Sequence[Entry],
    shared: Json | None = None,
) -> list[int]:
    """Starts a run for each entry, or sets and records its `refusal`. Returns the runs' ids.

    `shared` is the context of a bulk execution.
    """
    if not entries:
        return []
    program = version.program
    restarted = await judge_entries(tx, program, entries, shared or {})
    await send_signals(tx, [(run.execution_id, run.run_id, RESTARTED) for run in restarted])
    await _join_digests(tx, entries)

    admitted = [(e.subscriber_id, e.key, dumps(e.context)) for e in entries if not e.refusal]
    refused = [
        (e.subscriber_id, e.refusal, dumps(e.evidence))
        for e in entries
        if e.refusal and not e.joins
    ]
    place = (execution_id, version.workflow_id, version.id, tx.now)
    started = await tx.write(
        """
        INSERT INTO runs (subscriber_id, entry_key, context,
                          execution_id, workflow_id, version_id, created_at, wake_at)
        SELECT subscriber_id, key, context::json, $4, $5, $6, $7, $8
        FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (subscriber_id, key, context)
        RETURNING id
        """,
        admitted,
        *place,
        tx.now if shared is None else UNSTARTED,
    )
    await tx.write(
        """
        INSERT INTO refused_entries (subscriber_id, reason, evidence,
                                     execution_id, workflow_id, version_id, created_at)
        SELECT subscriber_id, reason, evidence::json, $4, $5, $6, $7
        FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (subscriber_id, reason, evidence)
        """,
        refused,
        *place,
    )
    start = (execution_id, version.id, 0)
    await add_counts(
        tx, Counter({(*start, "running"): len(admitted), (*start, "refused"): len(refused)})
    )
    if admitted:
        tx.to_wake.add(execution_id)
    return [id for (id,) in started]


async def judge_entries(
    tx: Tx, program: Program, entries: Sequence[Entry], shared: Json, lock: bool = True
) -> list[Earlier]:
    """Sets each entry's `refusal`, and returns the runs to restart. It writes nothing."""
    if program.entry_paths:
        reads_subscriber = any(path[0] == "subscriber" for path in program.entry_paths)
        ids = _subscriber_ids(entries) if reads_subscriber else []
        subscribers = await load_subscribers(tx, ids, program.entry_paths)
        for entry in entries:
            context = {**shared, **(entry.context or {})}
            context["subscriber"] = subscribers.get(entry.subscriber_id or 0)
            apply_conditions(program, entry, context, tx.now)
    if not needs_history(program):
        return []
    entries = [e for e in entries if not e.refusal and (e.subscriber_id or e.key)]
    history = await _earlier_runs(tx, program, entries, lock)
    restarted = []
    for entry in entries:
        earlier = history[_identity(program, entry.subscriber_id, entry.key)]
        restarted += apply_reentry(program, entry, earlier, tx.now)
    return restarted


def _identity(program: Program, subscriber_id: int | None, key: str | None) -> _Identity:
    """A digest gathers all of a person's records, unless the workflow has a key of its own."""
    if program.collecting and subscriber_id:
        return subscriber_id, key.rpartition("#")[
            2
        ] if key and program.document.reentry.key else None
    return subscriber_id, key


async def _join_digests(tx: Tx, entries: Sequence[Entry]) -> None:
    signals = []
    for entry in entries:
        if run := entry.joins:
            signal = joining(entry, tx.now)
            if first := run.entry:
                first.context = first.context or {}
                kept = first.context.setdefault(KEPT, {})
                kept.setdefault(signal.kind, []).append(signal.data)
            else:
                signals.append((run.execution_id, run.run_id, signal))
    await send_signals(tx, signals)


async def _earlier_runs(
    tx: Tx, program: Program, entries: list[Entry], lock: bool
) -> dict[_Identity, list[Earlier]]:
    """Locks first, so that of two entries at the same instant the second sees the first's run."""
    workflow_id = program.workflow_id
    select = """
        SELECT subscriber_id, entry_key, version_id, node,
               status, coalesce(ended_at, created_at), execution_id, id
        FROM runs WHERE workflow_id = $1 AND {0}
    """
    if program.reentry_rule == "once" or program.document.reentry.cooldown_hours:
        # What retention has kept of the runs that it removed.
        select += """
            UNION ALL SELECT subscriber_id, entry_key, 0, 0, 'completed', ended_at, 0, 0
            FROM past_entries WHERE workflow_id = $1 AND {0}
        """
    rows = []
    if ids := _subscriber_ids(entries):
        if lock:
            await lock_subscribers(tx, ids)
        rows += await tx.fetch(select.format("subscriber_id = ANY($2)"), workflow_id, ids)
    if keys := [entry.key for entry in entries if entry.subscriber_id is None and entry.key]:
        await tx.execute(
            "SELECT pg_advisory_xact_lock('runs'::regclass::int, ($1::bigint % 2147483647)::int)",
            workflow_id,
        )
        rows += await tx.fetch(
            select.format("entry_key = ANY($2) AND subscriber_id IS NULL"), workflow_id, keys
        )
    history: dict[_Identity, list[Earlier]] = defaultdict(list)
    for subscriber_id, key, version_id, node, *fields in rows:
        run = Earlier(*fields)
        if program.collecting and run.status not in ENDED:
            run.collecting = node in (await load_version(tx, version_id)).program.collecting
        history[_identity(program, subscriber_id, key)].append(run)
    return history


def _subscriber_ids(entries: Sequence[Entry]) -> list[int]:
    return list({entry.subscriber_id for entry in entries if entry.subscriber_id is not None})
