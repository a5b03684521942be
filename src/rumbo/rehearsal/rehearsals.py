"""Starting a rehearsal, and the chores that each take a part of its audience."""

import time
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from uuid import UUID

from cachetools import TTLCache

from rumbo.audience.audiences import next_members, open_audience
from rumbo.db.runtime import Row, Tx, dumps
from rumbo.engine.calendar import rfc3339
from rumbo.engine.model import Json
from rumbo.errors import Fault, Invalid
from rumbo.rehearsal.plans import Odds, RehearsalPlan
from rumbo.rehearsal.rehearser import Fact, Page, Person, Rehearser, compiled
from rumbo.runs.entry import trigger_context
from rumbo.work.chores import chore, start_chore
from rumbo.workflows.publishing import find_problems

KEPT_PER_WORKFLOW = 20
EXAMPLES = 3
OTHER_REASONS = "Other reasons."
_MOST_REASONS = 200
_MOST_PARTS = 8
_PART_SIZE = 20_000
_FIRST_PAGE, _LARGEST_PAGE = 100, 5_000
_PAGE_SECONDS = 0.5

_rehearsers: TTLCache[tuple[UUID, int], Rehearser] = TTLCache(maxsize=4, ttl=600)


async def start_rehearsal(tx: Tx, workflow: Row, plan: RehearsalPlan) -> int:
    document = workflow["draft"]
    if plan.version:
        [document] = await tx.one(
            f"version {plan.version}",
            "SELECT document FROM workflow_versions WHERE workflow_id = $1 AND number = $2",
            *(workflow["id"], plan.version),
        )
    elif errors := [p for p in await find_problems(tx, document) if p.severity == "error"]:
        raise Invalid.of(errors)
    stored = plan.model_dump(mode="json", exclude_none=True, exclude={"audience"})
    [rehearsal] = await tx.fetch(
        "INSERT INTO rehearsals (workflow_id, version, document, plan, trigger, created_at)"
        " VALUES ($1, $2, $3, $4, $5, $6) RETURNING *",
        *(workflow["id"], plan.version, document, stored),
        *(trigger_context(tx, "manual", plan.data), tx.now),
    )
    # Refuses an assumption that fits no action.
    Odds(compiled(rehearsal), plan.assumptions)
    state = {"rehearsal": rehearsal["id"], "page": _FIRST_PAGE, "counts": [], "people": 0}
    chores = [await start_chore(tx, "rehearse", state | part) for part in await _parts(tx, plan)]
    await tx.execute("UPDATE rehearsals SET chores = $2 WHERE id = $1", rehearsal["id"], chores)
    old = await tx.fetch(
        "SELECT id FROM rehearsals WHERE workflow_id = $1 ORDER BY id DESC OFFSET $2",
        *(workflow["id"], KEPT_PER_WORKFLOW),
    )
    await discard_rehearsals(tx, [id for (id,) in old])
    return int(rehearsal["id"])


async def discard_rehearsals(tx: Tx, ids: list[int]) -> None:
    """One that is running stops at its next page."""
    await tx.execute("DELETE FROM rehearsals WHERE id = ANY($1)", ids)
    await tx.execute("DELETE FROM rehearsal_examples WHERE rehearsal_id = ANY($1)", ids)


async def _parts(tx: Tx, plan: RehearsalPlan) -> list[Json]:
    """Stretches of ids, so that several workers share a large audience."""
    if plan.audience is None:
        return [{"audience": None}]
    cursor, unknown = await open_audience(tx, plan.audience)
    if unknown:
        messages = (f"There is no subscriber '{external_id}'." for external_id in unknown[:100])
        raise Invalid.of([Fault(path="audience.subscribers", message=m) for m in messages])
    if "ids" in cursor:
        return [{"audience": cursor, "size": len(cursor["ids"])}]
    first = sum(await next_members(tx, dict(cursor), 1), -1)
    size = max(cursor["last"] - first, 1)
    count = min(size // _PART_SIZE + 1, _MOST_PARTS)
    edges = [first + size * part // count for part in range(count + 1)]
    return [
        {"audience": cursor | {"after": after, "last": last}, "size": last - after}
        for after, last in pairwise(edges)
    ]


def progress_of(state: Json) -> float:
    """From 0 to 1."""
    cursor = state["audience"]
    if cursor is None or cursor["done"]:
        return float(bool(cursor or state["people"]))
    left = len(cursor["ids"]) if "ids" in cursor else cursor["last"] - cursor["after"]
    return float(1 - left / max(state["size"], 1))


def counts_of(states: Iterable[Json]) -> Counter[Fact]:
    counts: Counter[Fact] = Counter()
    for state in states:
        counts.update({tuple(fact): amount for fact, amount in state["counts"]})
    return counts


@chore("rehearse")
async def _rehearse_a_page(tx: Tx, state: Json) -> bool:
    key, began = (tx.project.id, state["rehearsal"]), time.monotonic()
    if not await tx.fetchval("SELECT true FROM rehearsals WHERE id = $1", key[1]):
        return True
    if (rehearser := _rehearsers.get(key)) is None:
        row = await tx.one("such rehearsal", "SELECT * FROM rehearsals WHERE id = $1", key[1])
        rehearser = _rehearsers[key] = await Rehearser.load(tx, row)
    if state["audience"] is None:
        state["people"] = 1
        await _add_up(tx, rehearser, rehearser.rehearse_nobody(), state)
        return True
    ids = await next_members(tx, state["audience"], state["page"])
    state["people"] += len(ids)
    await _add_up(tx, rehearser, await rehearser.rehearse(tx, ids), state)
    # Short transactions, however long one person takes.
    quick = time.monotonic() - began < _PAGE_SECONDS
    state["page"] = min(state["page"] * 4, _LARGEST_PAGE) if quick else state["page"] // 2 + 1
    return bool(state["audience"]["done"])


async def _add_up(tx: Tx, rehearser: Rehearser, page: Page, state: Json) -> None:
    counts = counts_of([state]) + page.refusals
    reasons = sum(fact[0] in ("skipped", "failed") for fact in counts)
    shown: Counter[Fact] = Counter({tuple(subject): n for subject, n in state.get("shown", ())})
    examples = []
    for fate, people in page.people.items():
        for fact in fate.facts:
            kind, node = fact[:2]
            if kind in ("skipped", "failed") and fact not in counts:
                # A reason may quote a value, and so differ for everyone.
                reasons += 1
                fact = fact if reasons <= _MOST_REASONS else (kind, node, OTHER_REASONS)
            counts[fact] += len(people)
            if kind in ("sent", "skipped", "failed"):
                reason = None if kind == "sent" else fact[2]
                for id, person in people[: EXAMPLES - shown[node, reason]]:
                    message = None if reason else _sample(rehearser, person, node)
                    examples.append((id, node, reason, dumps(message)))
                    shown[node, reason] += 1
    state["counts"], state["shown"] = list(counts.items()), list(shown.items())
    await tx.write(
        """
        INSERT INTO rehearsal_examples (subscriber_id, node, reason, message, rehearsal_id)
        SELECT subscriber_id, node, reason, message::json, $5
        FROM unnest($1::bigint[], $2::int[], $3::text[], $4::text[])
          AS new (subscriber_id, node, reason, message)
        """,
        examples,
        state["rehearsal"],
    )


def _sample(rehearser: Rehearser, person: Person, node: int) -> Json | None:
    for message in rehearser.simulate(person).messages:
        if message.send.node == node and message.status == "sent":
            return {
                "channel": message.send.channel,
                "address": message.send.address,
                "at": rfc3339(message.at),
                "message": message.parts(),
            }
    return None
