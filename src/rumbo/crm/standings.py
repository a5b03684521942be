"""Whether someone is a lead, their group and their seller; and the history of assignments."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rumbo.audience.merging import subscribers_merging
from rumbo.db.runtime import Tx, dumps
from rumbo.engine.crm import Level
from rumbo.engine.model import Json

# Of `crm_standings st` joined to `crm_groups g`: one's own seller comes before the group's.
SELLER = "coalesce(st.seller_id, g.seller_id)"


@dataclass(slots=True)
class Standing:
    is_lead: bool = False
    group_id: int | None = None
    seller_id: int | None = None


class Assignment(NamedTuple):
    level: Level
    subscriber_id: int | None
    """None at the level of a group."""
    group_id: int | None
    seller_id: int | None
    previous_seller_id: int | None
    actor: Json
    run_id: int | None = None


async def load_standings(tx: Tx, subscriber_ids: Collection[int]) -> dict[int, Standing]:
    rows = await tx.fetch(
        "SELECT subscriber_id, is_lead, group_id, seller_id FROM crm_standings"
        " WHERE subscriber_id = ANY($1)",
        list(subscriber_ids),
    )
    return defaultdict(Standing, {id: Standing(*rest) for id, *rest in rows})


async def save_standings(tx: Tx, standings: dict[int, Standing]) -> None:
    """The subscribers are locked, or new."""
    await tx.write(
        """
        INSERT INTO crm_standings (subscriber_id, is_lead, group_id, seller_id)
        SELECT * FROM unnest($1::bigint[], $2::bool[], $3::bigint[], $4::bigint[])
        ON CONFLICT (subscriber_id) DO UPDATE
        SET is_lead = excluded.is_lead, group_id = excluded.group_id, seller_id = excluded.seller_id
        """,
        [(id, one.is_lead, one.group_id, one.seller_id) for id, one in standings.items()],
    )


async def record_assignments(tx: Tx, assignments: Sequence[Assignment]) -> None:
    await tx.write(
        """
        INSERT INTO assignments (level, subscriber_id, group_id, seller_id, previous_seller_id,
                                 actor, run_id, created_at)
        SELECT level, subscriber_id, group_id, seller_id, previous, actor::json, run_id, $8
        FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::text[],
                    $7::bigint[])
          AS new (level, subscriber_id, group_id, seller_id, previous, actor, run_id)
        """,
        [(*one[:5], dumps(one.actor), one.run_id) for one in assignments],
        tx.now,
    )


@subscribers_merging.listen
async def _keep_seller_and_group(tx: Tx, source_id: int, target_id: int) -> None:
    standings = await load_standings(tx, [source_id, target_id])
    if source_id in standings:
        source, target = standings[source_id], standings[target_id]
        target.group_id = target.group_id or source.group_id
        target.seller_id = target.seller_id or source.seller_id
        await save_standings(tx, {target_id: target})
