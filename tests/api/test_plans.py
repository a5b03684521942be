"""Batch queries look rows up by key, even by statistics from when the tables were nearly empty."""

from rumbo.delivery.leases import _CLAIM
from rumbo.delivery.outcomes import _RECORD
from rumbo.runs.batch import _SAVE
from rumbo.runs.lane import _CLAIM_DUE, _CLAIM_SIGNALLED
from tests.support.documents import email, workflow


def scans(plan):
    if "Relation Name" in plan and "Scan" in plan["Node Type"]:
        yield plan
    for child in plan.get("Plans", ()):
        yield from scans(child)


async def test_no_batch_query_reads_a_whole_project(api, runtime):
    await api.add_people(2000)
    await api.publish(workflow(email()))
    await api.start({"subscribers": ["p0"]})
    await api.settle()
    await api.sql("ANALYZE runs, deliveries, signals")
    await api.start()
    await api.settle()
    for query in (_CLAIM_DUE, _CLAIM_SIGNALLED, _SAVE, _CLAIM, _RECORD):
        found = list(scans(await plan_of(runtime, api.project.id, query)))
        assert found
        for scan in found:
            keys = ("(id = ", "(execution_id = ", "(lane_id = ")
            assert any(key in scan.get("Index Cond", "") for key in keys), (query, scan)


async def plan_of(runtime, project_id, query):
    async with runtime.transaction(project_id, by_index=True) as tx:
        await tx.execute(f"PREPARE batch AS {query}")
        count = await tx.fetchval(
            "SELECT cardinality(parameter_types) FROM pg_prepared_statements WHERE name = 'batch'"
        )
        arguments = ", ".join(["NULL"] * count)
        [explained] = await tx.fetchval(f"EXPLAIN (FORMAT JSON) EXECUTE batch({arguments})")
        await tx.execute("DEALLOCATE batch")
    return explained["Plan"]
