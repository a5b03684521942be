"""Telling the operator of broken connectors and growing backlogs, once each."""

from rumbo.db.runtime import Runtime
from rumbo.hosting.reporting import report
from rumbo.projects.system import system_alone
from rumbo.work.lanes import due_lanes_query
from rumbo.work.sweep import every

_LATE_MINUTES = 15

_BROKEN = """
SELECT 'connector ' || c.id AS subject, p.name AS project, c.key AS connector, c.error
FROM connectors c JOIN projects p ON p.id = c.project_id WHERE c.status = 'broken'
"""
_LATE = """
SELECT 'backlog ' || p.id AS subject, p.name AS project,
       extract(epoch FROM max(now() + p.clock_offset - lane.due_at))::int / 60 AS minutes
FROM ({lanes}) lane JOIN projects p ON p.id = lane.project_id
WHERE lane.due_at < now() + p.clock_offset - $1 * interval '1 min'
GROUP BY p.id
"""


@every(60)
async def raise_alerts(runtime: Runtime) -> None:
    async with system_alone(runtime) as system:
        if system is None:
            return
        async with runtime.across_projects() as db:
            late = _LATE.format(lanes=due_lanes_query("lane.kind = 'sends'"))
            troubles = [("connector_broken", row) for row in await db.fetch(_BROKEN)]
            troubles += [("backlog_growing", row) for row in await db.fetch(late, _LATE_MINUTES)]
        subjects = [row["subject"] for _, row in troubles]
        await system.execute("DELETE FROM open_alerts WHERE subject <> ALL($1)", subjects)
        new = await system.fetch(
            "INSERT INTO open_alerts (subject) SELECT unnest($1::text[])"
            " ON CONFLICT DO NOTHING RETURNING subject",
            subjects,
        )
        for name, row in troubles:
            if row["subject"] in {subject for (subject,) in new}:
                await report(system, name, None, dict(row))
