"""Moving live runs to a newer version, or only counting what that would do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import orjson

from rumbo.audience.subscribers import load_subscribers
from rumbo.db.runtime import Row, Tx, by_key, dumps
from rumbo.engine.model import Json
from rumbo.engine.moves import Correspondence, Destination, Stays, find_destination, move_run
from rumbo.engine.project import World
from rumbo.engine.run import Run
from rumbo.runs.batch import RUN_COLUMNS, read_run
from rumbo.runs.counts import Tally, add_counts
from rumbo.runs.lane import BATCH_SIZE
from rumbo.work.chores import chore
from rumbo.workflows.versions import Version, load_version

_LIVE = f"""
SELECT {RUN_COLUMNS}, trail
FROM runs r WHERE project_id = current_project() AND id = ANY($1) AND version_id = ANY($2)
  AND status NOT IN ('completed', 'cancelled')
ORDER BY id
"""
_STORE = f"""
UPDATE runs r
SET version_id = $9, status = new.status, node = new.node, wake_at = new.wake_at,
    context = new.context::json, memo = new.memo::json, error = new.error,
    trail = r.trail || new.trail
FROM unnest($1::bigint[], $2::text[], $3::int[], $4::timestamptz[], $5::text[], $6::text[],
            $7::text[], $8::text[]) AS new (id, status, node, wake_at, context, memo, error, trail)
WHERE {by_key("r", "new.id")}
"""


@dataclass
class _Mover:
    tx: Tx
    target: Version
    steps: dict[str, str]
    _versions: dict[int, Correspondence] = field(default_factory=dict)
    _destinations: dict[tuple[int, int], Destination] = field(default_factory=dict)

    async def correspondence(self, version_id: int) -> Correspondence:
        if version_id not in self._versions:
            old = (await load_version(self.tx, version_id)).program
            self._versions[version_id] = Correspondence(old, self.target.program, self.steps)
        return self._versions[version_id]

    async def move(self, row: Row, subscriber: Json | None) -> Run:
        """Raises `Stays`."""
        tx, version_id = self.tx, row["version_id"]
        run = read_run(row)
        versions = await self.correspondence(version_id)
        if run.status == "running" and not run.visits:
            return replace(run, node=0)
        if (version_id, run.node) not in self._destinations:
            self._destinations[version_id, run.node] = find_destination(versions, run.node)
        sent: set[int] = set()
        since = tx.now
        for at, past_version, entries in map(orjson.loads, row["trail"].split("\n")[:-1]):
            messages = (await self.correspondence(past_version)).messages
            for node, outcome, _ in entries:
                if outcome in ("waiting", "done"):
                    sent.update(messages.get(node, ()))
                if outcome == "waiting":
                    since = datetime.fromtimestamp(at, UTC)
        context = {**run.context, "subscriber": subscriber or {}}
        destination = self._destinations[version_id, run.node]
        return move_run(versions, destination, run, sent, World(tx.project, since), context, tx.now)


@chore("move_runs")
async def _move_some(tx: Tx, state: Json) -> bool:
    """Each step looks at a bounded stretch of one execution's runs."""
    if not state["executions"]:
        return True
    ids = await tx.fetchval(
        "SELECT ARRAY(SELECT id FROM runs WHERE execution_id = $1 AND id > $2"
        " ORDER BY id LIMIT $3)",
        *(state["executions"][0], state["after"], BATCH_SIZE),
    )
    rows = await tx.fetch(_LIVE + "FOR NO KEY UPDATE" * (not state["preview"]), ids, state["from"])
    mover = _Mover(tx, await load_version(tx, state["to"]), state["steps"])
    people = await load_subscribers(tx, {row["subscriber_id"] for row in rows} - {None})
    counts = Counter({tuple(outcome): amount for outcome, amount in state["counts"]})
    moves = []
    for row in rows:
        step = (await mover.correspondence(row["version_id"])).old.nodes[row["node"]].step
        try:
            run = await mover.move(row, people.get(row["subscriber_id"]))
        except Stays as reason:
            counts[step, "stay", str(reason)] += 1
            continue
        moves.append((row, run))
        counts[step, "move", None] += 1
        was_due = row["wake_at"] is not None and row["wake_at"] <= tx.now
        if run.wake_at is not None and run.wake_at <= tx.now and not was_due:
            counts[step, "wake", None] += 1
    if not state["preview"]:
        await _store(tx, mover.target, moves)
    state["counts"], state["after"] = list(counts.items()), max(ids, default=0)
    if len(ids) < BATCH_SIZE:
        state["executions"], state["after"] = state["executions"][1:], 0
    return not state["executions"]


async def _store(tx: Tx, target: Version, moves: Sequence[tuple[Row, Run]]) -> None:
    at = round(tx.now.timestamp(), 3)
    tally: Tally = Counter()
    rows = []
    for before, run in moves:
        tally[run.execution_id, before["version_id"], before["node"], before["status"]] -= 1
        tally[run.execution_id, target.id, run.node, run.status] += 1
        entry = (run.node, "moved", {"by": tx.actor.name})
        trail = orjson.dumps((at, target.id, [entry]), option=orjson.OPT_APPEND_NEWLINE).decode()
        state = (dumps(run.context or None), dumps(run.memo), run.error, trail)
        rows.append((run.id, run.status, run.node, run.wake_at, *state))
        tx.to_wake.add(run.execution_id)
    await tx.write(_STORE, rows, target.id)
    await add_counts(tx, tally)
