"""Who gets a run: the trigger's conditions, an open digest, then the re-entry rule."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from rumbo.engine.calendar import rfc3339
from rumbo.engine.filters import Evidence
from rumbo.engine.model import Json
from rumbo.engine.program import Program
from rumbo.engine.run import ENDED, Signal, Turn

RESTARTED = Signal("cancel", data={"reason": "It was restarted by a new entry."})


@dataclass(slots=True)
class Entry:
    subscriber_id: int | None
    context: Json | None = None
    """What the run starts with, beyond its execution's shared context."""
    key: str | None = None
    """What else it is about, such as a record. Entries with different keys count apart."""
    refusal: str | None = None
    evidence: Evidence | None = None
    joins: "Earlier | None" = None
    """The run whose digest takes it in. Its refusal is then `digest`."""


@dataclass(slots=True)
class Earlier:
    """A run of the same workflow, about the same person and key."""

    status: str
    latest: datetime
    execution_id: int = 0
    run_id: int = 0
    collecting: bool = False
    """Whether it is at a digest, or has one ahead."""
    entry: Entry | None = None
    """Set if it is of the same batch, and so has no run yet."""


def apply_conditions(program: Program, entry: Entry, context: Json, now: datetime) -> None:
    """Refuses the entry, or completes its key."""
    key_path = program.document.reentry.key
    evidence: Evidence = []
    if not program.trigger.conditions.holds(context, now, evidence):
        entry.refusal, entry.evidence = "conditions", evidence
    elif key_path and (value := key_path.read(context)) is not None:
        # Hashed, as the value may be longer than an index allows.
        digest = hashlib.blake2b(str(value).encode(), digest_size=12).hexdigest()
        entry.key = f"{entry.key or ''}#{digest}"


def needs_history(program: Program) -> bool:
    rule, cooldown = program.reentry_rule, program.document.reentry.cooldown_hours
    return bool(rule != "always" or cooldown or program.collecting)


def apply_reentry(
    program: Program, entry: Entry, earlier: list[Earlier], now: datetime
) -> list[Earlier]:
    """Refuses the entry or adds it to `earlier`. Returns the runs that it restarts."""
    rule = program.reentry_rule
    cooldown = timedelta(hours=program.document.reentry.cooldown_hours or 0)
    # A run that is stuck on an error blocks nobody.
    blocking = [run for run in earlier if run.status != "paused_error"]
    inside = [run for run in blocking if run.status not in ENDED]
    # A start for an audience has no context of its own, and so nothing to add to a digest.
    if entry.context and (digest := next((run for run in inside if run.collecting), None)):
        entry.refusal, entry.joins = "digest", digest
    elif rule == "once" and blocking:
        entry.refusal = "once"
    elif rule == "not_while_inside" and inside:
        entry.refusal = "not_while_inside"
    elif cooldown and any(now - run.latest < cooldown for run in blocking):
        entry.refusal = "cooldown"
    else:
        restarted = [run for run in earlier if rule == "restart" and run.status not in ENDED]
        for run in restarted:
            run.status = "cancelled"
            if run.entry:
                run.entry.refusal = "restart"
        earlier.append(Earlier("running", now, collecting=0 in program.collecting, entry=entry))
        return [run for run in restarted if run.entry is None]
    return []


def joining(entry: Entry, now: datetime) -> Signal:
    """It holds all that the entry needs to try again, should the digest have closed meanwhile."""
    # Without the part that `apply_conditions` added, as it will add it again.
    key = re.sub(r"#[0-9a-f]{24}$", "", entry.key or "") or None
    return Signal("entry", data={"context": entry.context, "key": key, "at": rfc3339(now)})


def left_over(turn: Turn) -> list[Entry]:
    """Entries that joined this run, and that no digest of it will list."""
    left = [signal.data for signal in turn.unheard if signal.kind == "entry"]
    # Whoever exits, or is cancelled, is to hear no more.
    if turn.trail and turn.trail[-1][1] == "completed" and not turn.interrupted:
        left = [*turn.kept("entry"), *left]
    return [Entry(turn.run.subscriber_id, data["context"], data["key"]) for data in left]
