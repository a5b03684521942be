from tests.support.documents import tag, workflow
from tests.support.members import sign_in


async def test_it_records_who_published_or_changed_what(api, mail):
    ana = await sign_in(api, "admin")
    for name in "abc":
        await ana.put("/workflows/flow", workflow(tag(name)))
    await ana.post("/workflows/flow/publish")
    await api.put("/connectors/mail", mail.connector(username="u", password="hunter2"))
    key = await ana.post("/keys", {"name": "Shop", "kind": "secret"})

    entries = await ana.items("/audit")
    assert [(e["actor"]["name"], e["action"], e["target"], e["times"]) for e in entries[2:4]] == [
        ("Ana Ruiz", "publish_workflow", "/workflows/flow/publish", 1),
        ("Ana Ruiz", "save_workflow", "/workflows/flow", 3),
    ]
    assert entries[2]["details"] == {"version": 1}
    assert (entries[1]["actor"]["type"], entries[1]["area"]) == ("key", "connectors")
    assert entries[4]["details"]["roles"] == ["admin"]
    assert "hunter2" not in str(entries) and key["key"] not in str(entries)
    assert len(await ana.items("/audit", member=ana.member.email, area="workflows")) == 2
    assert await ana.items("/audit/areas") == ["connectors", "keys", "members", "workflows"]
    await (await sign_in(api, "editor")).get("/audit", expect=403)


async def test_ingestion_refusals_and_calls_that_write_nothing_are_left_out(api):
    await api.add_people(3)
    await api.event("signed_up", "p0")
    await api.post("/workflows/missing/publish", expect=404)
    await api.post("/clock", {"advance_seconds": 0})
    assert await api.items("/audit") == []
    editor = await sign_in(api, "editor")
    await editor.put("/subscribers/p0", {"name": "By hand"})
    assert (await api.items("/audit"))[0]["target"] == "/subscribers/p0"
