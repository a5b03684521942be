from tests.support.documents import delay, email, on_event, workflow


async def test_a_history_pages_through_every_kind_in_order(api):
    await api.add_people(2)
    await api.publish(workflow(email("One"), delay(), email("Two"), trigger=on_event("joined")))
    for person in ("p0", "p1"):
        await api.event("joined", person)
    await api.advance(days=2)
    await api.put("/subscribers/p0/consent", {"channel": "email", "subscribed": False})

    entries, cursor = [], {}
    while cursor != {"cursor": None}:
        page = await api.get("/subscribers/p0/history", limit=1, **cursor)
        entries, cursor = entries + page["items"], {"cursor": page["next"]}
    assert [(one["kind"], one["title"]) for one in reversed(entries)] == [
        ("event", "joined"),
        ("entered", "Flow"),
        ("message", "One"),
        ("message", "Two"),
        ("left", "Flow"),
        ("consent", None),
    ]
    await api.get("/subscribers/p0/history", cursor="soon", expect=422)


async def test_what_someone_wrote_is_in_their_history(api):
    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    await api.post("/simulator/messages", {"phone": "+50255550101", "text": "Hola"})
    await api.settle()
    [entry] = await api.items("/subscribers/ana/history", kind="reply")
    assert entry["title"] == "Hola"


async def test_a_history_holds_only_what_the_caller_may_see(api):
    await api.add_people(1)
    await api.publish(workflow(email(), trigger=on_event("joined")))
    await api.event("joined", "p0")
    await api.settle()
    new = {"name": "Narrow", "kind": "restricted", "scopes": ["subscribers:read"]}
    key = (await api.post("/keys", new))["key"]
    assert [one["kind"] for one in await api.items("/subscribers/p0/history", key=key)] == ["event"]
    assert await api.items("/subscribers/p0/history", key=key, kind="message") == []
