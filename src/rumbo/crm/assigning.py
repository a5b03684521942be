"""Giving sellers to the people of a batch of runs, in turn."""

from dataclasses import dataclass, field

from rumbo.crm.standings import (
    Assignment,
    Standing,
    load_standings,
    record_assignments,
    save_standings,
)
from rumbo.db.runtime import Tx
from rumbo.engine.crm import NOBODY_ACTIVE, AssignSeller
from rumbo.engine.members import Member
from rumbo.engine.model import Json
from rumbo.engine.run import Run, Signal, Turn
from rumbo.members.members import load_members
from rumbo.runs.effects import writes
from rumbo.runs.signals import send_signals


@dataclass
class _Desk:
    """What a batch has locked, as its assignments leave it."""

    active: dict[int | None, Member]
    standings: dict[int, Standing]
    group_sellers: dict[int | None, int | None]
    last_sellers: dict[str, int]
    made: list[Assignment] = field(default_factory=list)

    def assign(self, run: Run, wish: AssignSeller) -> Json:
        standing = self.standings[run.subscriber_id or 0]
        to_group = wish.level == "group"
        if to_group and standing.group_id not in self.group_sellers:
            return {"error": "This person belongs to no group, so there is no group to assign."}
        of_group = self.group_sellers.get(standing.group_id)
        current = of_group if to_group else standing.seller_id or of_group
        if current in self.active and (not wish.reassign or wish.member_ids == [current]):
            return {"id": current, "name": self.active[current].name, "status": "kept"}
        team = [id for id in wish.member_ids if id in self.active]
        if not team:
            return {"error": NOBODY_ACTIVE}
        seller = self._next_of(team, wish.rotation) if len(team) > 1 else team[0]
        if to_group:
            self.group_sellers[standing.group_id] = seller
        else:
            standing.seller_id = seller
            standing.is_lead |= wish.level == "lead"
        person, group = (None, standing.group_id) if to_group else (run.subscriber_id, None)
        self.made.append(Assignment(wish.level, person, group, seller, current, wish.actor, run.id))
        return {"id": seller, "name": self.active[seller].name, "status": "assigned"}

    def _next_of(self, team: list[int], rotation: str) -> int:
        """By id, so that nobody loses or gains a turn when the team changes."""
        last = self.last_sellers[rotation]
        self.last_sellers[rotation] = min((id for id in team if id > last), default=min(team))
        return self.last_sellers[rotation]


@writes(AssignSeller)
async def _assign(tx: Tx, effects: list[tuple[Turn, AssignSeller]]) -> None:
    standings = await load_standings(tx, {turn.run.subscriber_id or 0 for turn, _ in effects})
    # The locks make workers take their turns one after another.
    rotations = await tx.write(
        "INSERT INTO rotations (key) SELECT unnest($1::text[])"
        " ON CONFLICT (project_id, key) DO UPDATE SET key = excluded.key"
        " RETURNING key, last_seller_id",
        sorted({(wish.rotation,) for _, wish in effects if len(wish.member_ids) > 1}),
    )
    groups = await tx.write(
        "SELECT id, seller_id FROM crm_groups WHERE id = ANY($1::bigint[])"
        " ORDER BY id FOR NO KEY UPDATE",
        [(one.group_id,) for one in standings.values() if one.group_id],
    )
    desk = _Desk(
        {member.id: member for member in await load_members(tx)},
        standings,
        {row["id"]: row["seller_id"] for row in groups},
        {row["key"]: row["last_seller_id"] for row in rotations},
    )
    signals = [
        (t.run.execution_id, t.run.id, Signal("assignment", w.awaited, desk.assign(t.run, w)))
        for t, w in effects
    ]
    people = {made.subscriber_id for made in desk.made if made.subscriber_id}
    await save_standings(tx, {id: standings[id] for id in people})
    await tx.write(
        "UPDATE crm_groups g SET seller_id = new.seller_id"
        " FROM unnest($1::bigint[], $2::bigint[]) AS new (id, seller_id) WHERE g.id = new.id",
        [(id, desk.group_sellers[id]) for id in {made.group_id for made in desk.made} - {None}],
    )
    await tx.write(
        "UPDATE rotations r SET last_seller_id = new.last"
        " FROM unnest($1::text[], $2::bigint[]) AS new (key, last)"
        " WHERE r.project_id = current_project() AND r.key = new.key",
        list(desk.last_sellers.items()),
    )
    await record_assignments(tx, desk.made)
    await send_signals(tx, signals)
