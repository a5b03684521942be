"""Who gets a run: the trigger's conditions, then the re-entry rule."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rumbo.audience.subscribers import load_subscribers, lock_subscribers
from rumbo.db.runtime import Tx, dumps
from rumbo.engine.filters import Evidence
from rumbo.engine.model import Json
from rumbo.engine.program import Program
from rumbo.engine.run import ENDED, Signal
from rumbo.runs.counts import add_counts
from rumbo.runs.signals import send_signals
from rumbo.workflows.versions import Version

# The wake time of a bulk run that has not begun. Runs that resume go before these.
UNSTARTED = datetime(1970, 1, 1, tzinfo=UTC)

_RESTARTED = Signal("cancel", data={"reason": "It was restarted by a new entry."})
_Identity = tuple[int | None, str | None]


@dataclass(slots=True)
class Entry:
    subscriber_id: int | None
    context: Json | None = None
    """What the run starts with, beyond its execution's shared context."""
    key: str | None = None
    """What else it is about, such as a record. Entries with different keys count apart."""
    refusal: str | None = None
    evidence: Evidence | None = None


@dataclass(slots=True)
class _Earlier:
    status: str
    latest: datetime
    execution_id: int = 0
    run_id: int = 0
    entry: Entry | None = None
    """Set if it is of the same batch, and so has no run yet."""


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
) -> None:
    """Starts a run for each entry, or sets and records its `refusal`.

    `shared` is the context of a bulk execution.
    """
    if not entries:
        return
    program = version.program
    if program.entry_paths:
        await _apply_conditions(tx, program, entries, shared or {})
    if program.reentry_rule != "always" or program.document.reentry.cooldown_hours:
        await _apply_reentry(tx, version, [entry for entry in entries if not entry.refusal])

    admitted = [(e.subscriber_id, e.key, dumps(e.context)) for e in entries if not e.refusal]
    refused = [(e.subscriber_id, e.refusal, dumps(e.evidence)) for e in entries if e.refusal]
    place = (execution_id, version.workflow_id, version.id, tx.now)
    await tx.write(
        """
        INSERT INTO runs (subscriber_id, entry_key, context,
                          execution_id, workflow_id, version_id, created_at, wake_at)
        SELECT subscriber_id, key, context::json, $4, $5, $6, $7, $8
        FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (subscriber_id, key, context)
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


async def _apply_conditions(
    tx: Tx, program: Program, entries: Sequence[Entry], shared: Json
) -> None:
    reads_subscriber = any(path[0] == "subscriber" for path in program.entry_paths)
    ids = _subscriber_ids(entries) if reads_subscriber else []
    subscribers = await load_subscribers(tx, ids, program.entry_paths)
    key_path = program.document.reentry.key
    for entry in entries:
        context = {**shared, **(entry.context or {})}
        context["subscriber"] = subscribers.get(entry.subscriber_id or 0)
        evidence: Evidence = []
        if not program.trigger.conditions.holds(context, tx.now, evidence):
            entry.refusal, entry.evidence = "conditions", evidence
        elif key_path and (value := key_path.read(context)) is not None:
            # Hashed, as the value may be longer than an index allows.
            digest = hashlib.blake2b(str(value).encode(), digest_size=12).hexdigest()
            entry.key = f"{entry.key or ''}#{digest}"


async def _apply_reentry(tx: Tx, version: Version, entries: list[Entry]) -> None:
    rule = version.program.reentry_rule
    cooldown = timedelta(hours=version.program.document.reentry.cooldown_hours or 0)
    history = await _earlier_runs(tx, version.workflow_id, entries)
    cancelled = []
    for entry in entries:
        if entry.subscriber_id is None and entry.key is None:
            continue
        earlier = history[entry.subscriber_id, entry.key]
        # A run that is stuck on an error blocks nobody.
        blocking = [run for run in earlier if run.status != "paused_error"]
        if rule == "once" and blocking:
            entry.refusal = "once"
        elif rule == "not_while_inside" and any(run.status not in ENDED for run in blocking):
            entry.refusal = "not_while_inside"
        elif cooldown and any(tx.now - run.latest < cooldown for run in blocking):
            entry.refusal = "cooldown"
        else:
            for run in earlier if rule == "restart" else ():
                if run.entry:
                    run.entry.refusal = "restart"
                elif run.status not in ENDED:
                    cancelled.append((run.execution_id, run.run_id, _RESTARTED))
                    run.status = "cancelled"
            earlier.append(_Earlier("running", tx.now, entry=entry))
    await send_signals(tx, cancelled)


async def _earlier_runs(
    tx: Tx, workflow_id: int, entries: list[Entry]
) -> dict[_Identity, list[_Earlier]]:
    """Locks first, so that of two entries at the same instant the second sees the first's run."""
    select = (
        "SELECT subscriber_id, entry_key, status, coalesce(ended_at, created_at), execution_id, id"
        " FROM runs WHERE workflow_id = $1 AND "
    )
    rows = []
    if ids := _subscriber_ids(entries):
        await lock_subscribers(tx, ids)
        rows += await tx.fetch(select + "subscriber_id = ANY($2)", workflow_id, ids)
    if keys := [entry.key for entry in entries if entry.subscriber_id is None and entry.key]:
        await tx.execute(
            "SELECT pg_advisory_xact_lock('runs'::regclass::int, ($1::bigint % 2147483647)::int)",
            workflow_id,
        )
        rows += await tx.fetch(
            select + "entry_key = ANY($2) AND subscriber_id IS NULL", workflow_id, keys
        )
    history: dict[_Identity, list[_Earlier]] = defaultdict(list)
    for subscriber_id, key, *run in rows:
        history[subscriber_id, key].append(_Earlier(*run))
    return history


def _subscriber_ids(entries: Sequence[Entry]) -> list[int]:
    return list({entry.subscriber_id for entry in entries if entry.subscriber_id is not None})
