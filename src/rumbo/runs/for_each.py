"""Starting a workflow for each item of a list, once per key."""

from collections import defaultdict
from hashlib import blake2b
from uuid import UUID

from rumbo.audience.matching import match_subscribers
from rumbo.db.runtime import Tx
from rumbo.engine.fan_out import NOT_LIVE, StartEach
from rumbo.engine.model import Json
from rumbo.engine.run import Signal, Turn
from rumbo.runs.effects import writes
from rumbo.runs.entry import Entry, enter
from rumbo.runs.executions import create_execution, seal
from rumbo.runs.signals import send_signals
from rumbo.workflows.publishing import find_workflow
from rumbo.workflows.versions import catalog_source, load_version

# Workflows that start one another with new keys would otherwise never stop.
_DEEPEST = 5
_UNMATCHED_SHOWN = 100


@catalog_source("workflow")
async def _is_live(tx: Tx, keys: set[str]) -> dict[str, bool]:
    rows = await tx.fetch(
        "SELECT key, version_id IS NOT NULL AND enabled FROM workflows"
        " WHERE project_id = current_project() AND key = ANY($1)",
        list(keys),
    )
    return {row[0]: row[1] for row in rows}


@writes(StartEach)
async def _start_each(tx: Tx, effects: list[tuple[Turn, StartEach]]) -> None:
    live = await _is_live(tx, {effect.workflow for _, effect in effects})
    by_workflow = defaultdict(list)
    reports: list[tuple[Turn, StartEach, Json]] = []
    for turn, effect in effects:
        report: Json = {}
        reports.append((turn, effect, report))
        if not live.get(effect.workflow):
            report["error"] = NOT_LIVE.format(effect.workflow)
        elif turn.context["trigger"].get("nesting", 0) >= _DEEPEST:
            report["error"] = f"Workflows may start one another at most {_DEEPEST} deep."
        else:
            by_workflow[effect.workflow].append(reports[-1])
    for key in sorted(by_workflow):
        await _start(tx, key, by_workflow[key])
    await send_signals(
        tx,
        [(t.run.execution_id, t.run.id, Signal("started", e.awaited, r)) for t, e, r in reports],
    )


async def _start(tx: Tx, key: str, starts: list[tuple[Turn, StartEach, Json]]) -> None:
    workflow = await find_workflow(tx, key)
    items = [(turn, item, report) for turn, effect, report in starts for item in effect.items]
    owners = await match_subscribers(tx, [item.match for _, item, _ in items])
    digests = [UUID(bytes=blake2b(i.key.encode(), digest_size=16).digest()) for _, i, _ in items]
    # An item that matched nobody is not noted, so a later round can still reach its subscriber.
    rows = await tx.write(
        "INSERT INTO started_items (digest, workflow_id) SELECT unnest($1::uuid[]), $2"
        " ON CONFLICT DO NOTHING RETURNING digest",
        sorted((digest,) for digest, owner in zip(digests, owners, strict=True) if owner),
        workflow["id"],
    )
    new = {digest for (digest,) in rows}
    for _, _, report in starts:
        report.update(started=0, repeated=0, unmatched=0)
    entries = []
    for (turn, item, report), owner, digest in zip(items, owners, digests, strict=True):
        if owner is None:
            report["unmatched"] += 1
            if report["unmatched"] <= _UNMATCHED_SHOWN:
                clues = " / ".join(item.match.values())[:200] or "?"
                report.setdefault("unmatched_items", []).append(f"{clues} (#{item.key})")
        elif digest in new:
            new.remove(digest)
            report["started"] += 1
            context = {"trigger": _trigger_from(turn), "item": item.value}
            entries.append(Entry(owner, context, digest.hex))
        else:
            report["repeated"] += 1
    if entries:
        version = await load_version(tx, workflow["version_id"])
        execution_id = await create_execution(tx, version, "manual")
        await enter(tx, version, execution_id, entries)
        await seal(tx, execution_id)


def _trigger_from(parent: Turn) -> Json:
    """It acts as the parent does, and gets none of its data: that may hold other people's items."""
    trigger = parent.context["trigger"]
    return {
        **{name: trigger[name] for name in ("type", "entity_id", "actor")},
        "data": {},
        "parent_run_id": str(parent.run.id),
        "nesting": trigger.get("nesting", 0) + 1,
    }
