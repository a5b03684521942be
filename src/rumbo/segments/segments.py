"""Segments' definitions, and what workflows see of them."""

from dataclasses import dataclass
from functools import lru_cache

from rumbo.audience.holdings import NARROWED
from rumbo.audience.subscribers import Subscribers, load_parts, subscriber_part
from rumbo.db.runtime import Tx
from rumbo.engine.paths import Parts
from rumbo.engine.segments import segments_of
from rumbo.errors import NotFound, did_you_mean
from rumbo.segments.rules import Rule
from rumbo.workflows.versions import catalog_source

NARROWED["segment_members"] = NARROWED["segment_reviews"] = (
    "segment_id = ANY(ARRAY(SELECT id FROM segments WHERE project_id = current_project()))"
)

_LOCK = "SELECT pg_advisory_xact_lock{}('segments'::regclass::int, $1)"


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    id: int
    key: str
    name: str
    rule: Rule
    built_through: int | None
    build_ends: int

    @property
    def is_building(self) -> bool:
        return self.built_through is not None

    def awaits_build(self, subscriber_id: int) -> bool:
        """Whether what is stored for them is still by the previous conditions."""
        return self.built_through is not None and (
            self.built_through < subscriber_id <= self.build_ends
        )


async def lock_segments(tx: Tx, shared: bool = False) -> list[Segment]:
    """Whoever changes subscribers shares this lock, so a build never misses a change in flight."""
    await tx.execute(_LOCK.format("_shared" * shared), tx.project.id.int % 2**31)
    return await load_segments(tx)


async def load_segments(tx: Tx) -> list[Segment]:
    rows = await tx.fetch(
        "SELECT id, key, name, conditions::text, built_through, build_ends FROM segments"
        " WHERE project_id = current_project() ORDER BY key"
    )
    return [Segment(row[0], row[1], row[2], _rule(row[3]), row[4], row[5]) for row in rows]


@lru_cache(maxsize=2_000)
def _rule(conditions: str) -> Rule:
    return Rule.model_validate_json(conditions)


def named(segments: list[Segment], key: str) -> Segment:
    by_key = {segment.key: segment for segment in segments}
    if key not in by_key:
        raise NotFound(f"There is no segment '{key}'.{did_you_mean(key, by_key)}")
    return by_key[key]


@catalog_source("segment")
async def _rules(tx: Tx, _keys: set[str]) -> dict[str, Rule]:
    return {segment.key: segment.rule for segment in await load_segments(tx)}


@subscriber_part("segments")
async def _load_segments_of(tx: Tx, subscribers: Subscribers, _below: set[Parts]) -> None:
    """Worked out afresh, so it is right during a build and at the instant a period ends."""
    rules = await _rules(tx, set())
    await load_parts(tx, subscribers, {path for rule in rules.values() for path in rule.paths})
    for subscriber in subscribers.values():
        subscriber["segments"] = segments_of(subscriber, rules, tx.now)
