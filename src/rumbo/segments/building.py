"""Defining a segment, working out its members, and reviewing them as the clock passes."""

from rumbo.audience.audiences import audience_kind, last_subscriber
from rumbo.audience.subscribers import load_subscribers
from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.model import Json
from rumbo.errors import Invalid
from rumbo.segments.membership import review, start_journeys
from rumbo.segments.rules import Rule, RuleQuery
from rumbo.segments.segments import Segment, load_segments, lock_segments, named
from rumbo.work.lanes import Lane, lane_kind, open_lane, work_in_steps

MAX_SEGMENTS = 500

# Changes to subscribers wait for one step of a build, so it is kept short.
_BUILD_STEP = 20_000
_REVIEW_STEP = 2_000

_DUE = """CASE
    WHEN (SELECT built_through IS NOT NULL FROM segments WHERE id = lane.id) THEN 'epoch'
    ELSE (SELECT min(due_at) FROM segment_reviews WHERE segment_id = lane.id)
END"""
_STEP_END = """
SELECT id FROM subscribers WHERE project_id = current_project() AND id > 0 AND id > $1
ORDER BY id OFFSET $2 LIMIT 1
"""


async def define_segment(tx: Tx, key: str, name: str, rule: Rule) -> None:
    """A small project's segment is built by the time this returns. A build starts no journey."""
    others = {segment.key: segment for segment in await lock_segments(tx)}
    earlier = others.pop(key, None)
    if len(others) >= MAX_SEGMENTS:
        raise Invalid.at("key", f"A project has at most {MAX_SEGMENTS} segments.")
    if earlier and conditions_of(earlier.rule) == conditions_of(rule):
        await tx.execute("UPDATE segments SET name = $2 WHERE id = $1", earlier.id, name)
        return
    segment_id, last = await open_lane(tx, "segment", "chores", key), await last_subscriber(tx)
    await tx.execute(
        """
        INSERT INTO segments (id, key, name, conditions, built_through, build_ends, updated_at)
        VALUES ($1, $2, $3, $4, 0, $5, $6)
        ON CONFLICT (id) DO UPDATE
        SET name = $3, conditions = $4, built_through = 0, build_ends = $5, updated_at = $6
        """,
        *(segment_id, key, name, conditions_of(rule), last, tx.now),
    )
    await tx.plan_by_index()
    await _build_step(tx, Segment(segment_id, key, name, rule, 0, last))


def conditions_of(rule: Rule) -> list[Json]:
    conditions: list[Json] = rule.model_dump(mode="json", exclude_none=True)
    return conditions


async def delete_segment(tx: Tx, segment: Segment) -> None:
    await tx.execute(
        """
        WITH members AS (DELETE FROM segment_members WHERE segment_id = $1),
             reviews AS (DELETE FROM segment_reviews WHERE segment_id = $1),
             lane AS (DELETE FROM lanes WHERE id = $1)
        DELETE FROM segments WHERE id = $1
        """,
        segment.id,
    )


@lane_kind("segment", due=_DUE)
async def _work(runtime: Runtime, lane: Lane) -> bool:
    return await work_in_steps(runtime, lane, _take_step)


async def _take_step(runtime: Runtime, lane: Lane) -> bool:
    async with runtime.transaction(lane.project_id, by_index=True) as tx:
        building = await tx.fetchval(
            "SELECT built_through IS NOT NULL FROM segments WHERE id = $1"
            " FOR NO KEY UPDATE SKIP LOCKED",
            lane.id,
        )
        if building is None:
            return False
        if not building:
            return await _review_due(tx, lane.id)
        await _build_step(tx, named(await lock_segments(tx), lane.key or ""))
        return True


async def _build_step(tx: Tx, segment: Segment) -> None:
    after = segment.built_through or 0
    step_end = await tx.fetchval(_STEP_END, after, _BUILD_STEP - 1)
    through = min(step_end or segment.build_ends, segment.build_ends)
    for table in ("segment_members", "segment_reviews"):
        await tx.execute(
            f"DELETE FROM {table}"
            " WHERE segment_id = $1 AND subscriber_id > $2 AND subscriber_id <= $3",
            *(segment.id, after, through),
        )
    query = RuleQuery(segment.rule, tx.now, after, through)
    segment_id, due_at = query.bind(segment.id, "bigint"), query.next_review()
    await query.fetch(
        tx,
        f"""
        WITH judged AS (
            SELECT s.id, {query.holds} AS holds, {due_at} AS due_at FROM {query.source}
        ),
        members AS (
            INSERT INTO segment_members (project_id, segment_id, subscriber_id)
            SELECT (SELECT current_project()), {segment_id}, id FROM judged WHERE holds
        )
        INSERT INTO segment_reviews (project_id, segment_id, subscriber_id, due_at)
        SELECT (SELECT current_project()), {segment_id}, id, due_at FROM judged
        WHERE due_at IS NOT NULL
        """,
    )
    await tx.execute(
        "UPDATE segments SET built_through = nullif($2, build_ends) WHERE id = $1",
        *(segment.id, through),
    )
    if after == 0 and through < segment.build_ends:
        tx.to_wake.add(segment.id)


async def _review_due(tx: Tx, segment_id: int) -> bool:
    ids = await tx.fetchval(
        "SELECT ARRAY(SELECT subscriber_id FROM segment_reviews"
        " WHERE segment_id = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3)",
        *(segment_id, tx.now, _REVIEW_STEP),
    )
    if not ids:
        return False
    [segment] = [one for one in await lock_segments(tx, shared=True) if one.id == segment_id]
    people = await load_subscribers(tx, ids, segment.rule.paths, lock=True)
    await start_journeys(tx, segment, await review(tx, segment, people, people))
    await tx.execute(
        "DELETE FROM segment_reviews WHERE segment_id = $1 AND subscriber_id = ANY($2)",
        *(segment_id, [id for id in ids if id not in people]),
    )
    return True


@audience_kind("segment")
async def members_of(tx: Tx, key: str, after: int, last: int, limit: int) -> list[int]:
    """During a build it asks the rule itself, so nobody is missed or wrongly included."""
    segment = named(await load_segments(tx), key)
    if segment.is_building:
        return await matching(tx, segment.rule, after, last, limit)
    members: list[int] = await tx.fetchval(
        """
        SELECT ARRAY(
            SELECT subscriber_id FROM segment_members
            WHERE segment_id = $1 AND subscriber_id > $2 AND subscriber_id <= $3
            ORDER BY subscriber_id LIMIT $4
        )
        """,
        *(segment.id, after, last, limit),
    )
    return members


async def matching(tx: Tx, rule: Rule, after: int, last: int, limit: int) -> list[int]:
    query = RuleQuery(rule, tx.now, after, last)
    rows = await query.fetch(
        tx, f"SELECT s.id FROM {query.source} AND {query.holds} ORDER BY s.id LIMIT {limit}"
    )
    return [id for (id,) in rows]


async def count_matching(tx: Tx, rule: Rule, last: int) -> tuple[int, int]:
    """How many match, and out of how many."""
    query = RuleQuery(rule, tx.now, 0, last)
    [(count, total)] = await query.fetch(
        tx, f"SELECT count(*) FILTER (WHERE {query.holds}), count(*) FROM {query.source}"
    )
    return count, total
