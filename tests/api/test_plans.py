"""Batch queries look rows up by key, even by statistics from when the tables were nearly empty."""

import json

import pytest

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


@pytest.mark.parametrize(
    "query",
    [_CLAIM_DUE, _CLAIM_SIGNALLED, _SAVE, _CLAIM, _RECORD],
    ids=["claim runs", "claim signalled", "save runs", "claim deliveries", "record deliveries"],
)
async def test_no_batch_query_reads_a_whole_project(api, runtime, query):
    await api.add_people(1)
    await api.publish(workflow(email()))
    await api.start()
    await api.settle()
    async with runtime.transaction(api.project.id, by_index=True) as tx:
        await tx.execute(f"ANALYZE runs, deliveries, signals; PREPARE batch AS {query}")
        count = await tx.fetchval(
            "SELECT cardinality(parameter_types) FROM pg_prepared_statements WHERE name = 'batch'"
        )
        plan = await tx.fetchval(
            f"EXPLAIN (FORMAT JSON) EXECUTE batch({', '.join(['NULL'] * count)})"
        )
        await tx.execute("DEALLOCATE batch")
    found = list(scans(plan[0]["Plan"]))
    assert found
    for scan in found:
        keys = ("(id = ", "(execution_id = ", "(lane_id = ")
        assert any(key in scan.get("Index Cond", "") for key in keys), json.dumps(plan, indent=1)
