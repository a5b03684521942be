"""Merging, export and erasure reach every table that has a `subscriber_id`."""

import asyncio

from rumbo.audience.holdings import NARROWED, erase_subscriber, export_holdings, move_holdings
from tests.api.test_tenancy import SAMPLES
from tests.support.documents import delay, email, tag, workflow

TABLES = """
SELECT table_name FROM information_schema.columns
WHERE table_schema = 'public' AND column_name = 'subscriber_id'
"""


async def fill(tx, table, subscriber_id):
    columns = await tx.fetch(
        "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = $1"
        " AND table_schema = 'public' AND is_nullable = 'NO' AND column_default IS NULL"
        " AND is_identity = 'NO' AND is_generated = 'NEVER'",
        table,
    )
    values = {name: SAMPLES.get(kind, str(subscriber_id)) for name, kind in columns}
    if "segment_id" in values:
        values["segment_id"] = "(SELECT id FROM segments)"
    values["subscriber_id"] = str(subscriber_id)
    names = ", ".join(f'"{name}"' for name in values)
    await tx.execute(f"INSERT INTO {table} ({names}) VALUES ({', '.join(values.values())})")


async def test_every_table_is_moved_exported_and_erased(api):
    await api.add_people(2)
    nobody = [{"field": "subscriber.phone", "operator": "exists"}]
    await api.put("/segments/s", {"name": "S", "conditions": nobody})
    [(source,), (target,)] = await api.sql("SELECT id FROM subscribers ORDER BY id")
    async with api.runtime.transaction(api.project.id) as tx:
        tables = {name for (name,) in await tx.fetch(TABLES)}
        assert {"runs", "deliveries", "events", "devices"} < tables

        async def holding(id):
            query = "SELECT count(*) FROM {} WHERE subscriber_id = $1"
            return {table for table in tables if await tx.fetchval(query.format(table), id)}

        await tx.execute("SAVEPOINT empty")
        for table in tables:
            await fill(tx, table, source)
        await move_holdings(tx, source, target)
        assert (await holding(source), await holding(target)) == (set(), tables)

        for table in tables:
            await fill(tx, table, source)
        await move_holdings(tx, source, target)
        assert await holding(source) == set()
        assert {
            name for name, rows in (await export_holdings(tx, target)).items() if rows
        } == tables

        await tx.execute("UPDATE runs SET ended_at = now()")
        await erase_subscriber(tx, target)
        assert await holding(target) == set()
        await tx.execute("ROLLBACK TO empty")


async def test_every_table_has_an_index_that_finds_one_person(api):
    indexed = await api.sql(
        "SELECT tablename FROM pg_indexes WHERE indexdef ~ '\\((project_id, )?subscriber_id'"
        " AND indexdef !~ 'WHERE (?!\\(subscriber_id IS NOT NULL\\)$)'"
    )
    tables = {name for (name,) in await api.sql(TABLES)}
    assert tables - {name for (name,) in indexed} <= set(NARROWED)


async def test_a_merged_visitor_brings_everything_and_their_id_still_leads_there(api):
    await api.put("/subscribers/cust-41", {"tags": ["vip"], "attributes": {"plan": "pro"}})
    visitor = {"name": "Ana", "tags": ["beta", "vip"], "attributes": {"plan": "?", "theme": "dark"}}
    await api.put("/subscribers/anon-9", visitor, key=api.project.public_key)
    await api.post("/subscribers/cust-41/devices", {"token": "a", "platform": "ios"})
    device = {"token": "b", "platform": "web"}
    await api.post("/subscribers/anon-9/devices", device, key=api.project.public_key)
    await api.event("browsed", "anon-9")
    await api.publish(workflow(delay(), tag("waited")))
    await api.start({"subscribers": ["anon-9"]})
    await api.settle()

    await api.post("/subscribers/cust-41/merge", {"source": "anon-9"})
    await api.advance(days=2)
    both = [{"external_id": id, "attributes": {id: 1}} for id in ("anon-9", "cust-41")]
    await api.post("/subscribers/batch", {"subscribers": both})
    [merged] = await api.items("/subscribers")
    assert await api.get("/subscribers/anon-9") == merged
    assert (merged["external_id"], merged["name"]) == ("cust-41", "Ana")
    assert merged["tags"] == ["beta", "vip", "waited"]
    assert merged["attributes"] == {"plan": "pro", "theme": "dark", "anon-9": 1, "cust-41": 1}
    assert len(await api.items("/subscribers/cust-41/devices")) == 2
    assert len(await api.items("/events", subscriber="cust-41")) == 1
    await api.put("/subscribers/anon-9", {}, key=api.project.public_key, expect=403)


async def test_events_that_arrive_during_a_merge_are_kept(api):
    await api.add_people(2)
    events = [api.event("seen", "p0") for _ in range(20)]
    merge = api.post("/subscribers/p1/merge", {"source": "p0"})
    await asyncio.gather(*events[:10], merge, *events[10:])
    assert len(await api.items("/events", subscriber="p1")) == 20
    assert len(await api.items("/subscribers")) == 1


async def test_erasing_ends_their_runs_and_leaves_nothing(api):
    await api.add_people(2)
    await api.publish(workflow(email("Hola {{ subscriber.name }}"), delay(), email()))
    execution = await api.start()
    await api.settle()
    exported = await api.get("/subscribers/p0/export")
    assert exported["subscriber"]["email"] == exported["held"]["deliveries"][0]["address"]
    assert "p1@" not in str(exported)

    await api.delete("/subscribers/p0")
    await api.get("/subscribers/p0", expect=404)
    await api.advance(days=2)
    assert (await api.get(f"/executions/{execution}"))["status"] == "completed"
    for (table,) in await api.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        traces = f"SELECT FROM {table} t WHERE t::text ~ 'p0@example|Person 0'"
        assert await api.sql(traces) == [], table
