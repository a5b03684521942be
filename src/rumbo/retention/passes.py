"""Once a day, a chore takes each project through the rules."""

from rumbo.db.runtime import Runtime, Tx
from rumbo.engine.model import Json
from rumbo.retention.rules import RULES
from rumbo.work.chores import chore, start_chore
from rumbo.work.sweep import every

# Few at a time, which spreads the passes of many projects over the day.
_DUE = """
SELECT p.id FROM projects p LEFT JOIN LATERAL (
    SELECT status, created_at FROM chores
    WHERE project_id = p.id AND kind = 'retention' ORDER BY id DESC LIMIT 1
) latest ON true
WHERE coalesce(latest.created_at, p.created_at) < now() + p.clock_offset - interval '1 day'
  AND latest.status IS DISTINCT FROM 'running'
ORDER BY coalesce(latest.created_at, p.created_at) - p.clock_offset LIMIT 50
"""


@every(300)
async def start_due_passes(runtime: Runtime) -> None:
    async with runtime.across_projects() as db:
        projects = await db.fetch(_DUE)
    for (project_id,) in projects:
        async with runtime.transaction(project_id) as tx:
            await start_pass(tx)


async def start_pass(tx: Tx) -> None:
    await start_chore(tx, "retention", {"done": [], "after": 0})


@chore("retention")
async def _take_a_step(tx: Tx, state: Json) -> bool:
    name = next((name for name in RULES if name not in state["done"]), None)
    if name is None:
        return True
    after = await RULES[name].step(tx, state["after"])
    if after is None:
        state["done"].append(name)
    state["after"] = after or 0
    return False
