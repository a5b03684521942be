from tests.support.documents import email, workflow
from tests.support.sending import statuses

RECEIPT = {"subject": "Receipt", "html": "<p>{{ trigger.data.total }}</p>"}


async def test_a_single_send_is_transactional_and_lands_in_the_history(api):
    await api.add_people(1)
    await api.put("/subscribers/p0/consent", {"subscribed": False})
    body = {"subscriber": "p0", "message": RECEIPT, "data": {"total": "<12>"}}
    for _ in range(2):
        queued = await api.post("/messages", body, headers={"Idempotency-Key": "order-1"})
    await api.settle()
    assert await api.messages(subscriber="p0") == [
        {"subject": "Receipt", "html": "<p>&lt;12&gt;</p>"}
    ]
    assert (await api.get(f"/runs/{queued['run_id']}"))["status"] == "completed"

    queued = await api.post("/messages", body | {"message": RECEIPT | {"transactional": False}})
    await api.settle()
    assert await statuses(api, run=queued["run_id"]) == {"skipped": 1}


async def test_single_sends_share_an_execution_unless_it_was_stopped(api):
    async def send(to):
        body = {"to": to, "message": RECEIPT, "data": {"total": 1}}
        run = await api.get(f"/runs/{(await api.post('/messages', body))['run_id']}")
        await api.settle()
        [delivery] = await api.items("/deliveries", run=run["id"])
        assert (delivery["address"], delivery["status"]) == (to, "sent")
        return run["execution_id"]

    first = await send("a@example.com")
    assert await send("b@example.com") == first
    await api.sql("UPDATE executions SET sealed_at = now() - interval '2 min'")
    second = await send("c@example.com")
    await api.sql("UPDATE executions SET state = 'paused'")
    assert len({first, second, await send("d@example.com")}) == 3


async def test_text_written_out_for_one_person_is_sent_as_it_is_and_erased_with_them(api):
    await api.add_people(2)
    for n in range(2):
        message = {
            "subject": f"R&D code {n}",
            "html": f'<a href="https://a.example?x&amp;y">code {n}</a>',
        }
        await api.post("/messages", {"subscriber": f"p{n}", "message": message})
        await api.settle()
        assert await api.messages(subscriber=f"p{n}") == [message]
    assert len(await api.sql("SELECT FROM workflow_versions")) == 1
    runs = message | {"html": "<script>go()</script>"}
    await api.post("/messages", {"subscriber": "p0", "message": runs}, expect=422)

    await api.post("/subscribers/p1/devices", {"token": "t", "platform": "ios"})
    push = {
        "title": "code 1",
        "data": {"note": "code 1", "order": 7, "who": "{{ subscriber.name }}"},
    }
    await api.post("/messages", {"subscriber": "p1", "channel": "push", "message": push})
    await api.settle()
    sent = (await api.messages(subscriber="p1"))[-1]
    assert sent["data"] == {"note": "code 1", "order": "7", "who": "Person 1"}

    await api.delete("/subscribers/p1")
    for (table,) in await api.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        assert await api.sql(f"SELECT FROM {table} t WHERE t::text ~ 'code 1'") == [], table


async def test_a_batch_gives_each_recipient_their_own_data(api):
    await api.add_people(2)
    recipients = [
        {"subscriber": "p0", "data": {"total": 1}},
        {"subscriber": "p0", "data": {"total": 2}},
        {"subscriber": "p1", "to": "work@example.com", "data": {"total": 3}},
        {"to": "guest@example.com", "data": {"total": 4}},
    ]
    await api.post("/messages/batch", {"message": RECEIPT, "recipients": recipients})
    await api.settle()
    assert [one["html"] for one in await api.messages()] == [f"<p>{n}</p>" for n in (1, 2, 3, 4)]
    addresses = [one["address"].partition("@")[0] for one in await api.items("/deliveries")]
    assert addresses == ["guest", "work", "p0", "p0"]


async def test_a_faulty_send_names_the_field_and_queues_nothing(api, new_project):
    async def fault(path, body, client=api):
        return (await client.post(path, body, expect=422))["errors"][0]["path"]

    await api.add_people(1)
    good = {"subscriber": "p0", "message": RECEIPT}
    assert (
        await fault("/messages", good | {"message": RECEIPT | {"html": "{% if"}}) == "message.html"
    )
    assert await fault("/messages", good | {"channel": "sms", "message": {}}) == "message.body"
    assert await fault("/messages", good | {"channel": "sms", "to": "a@example.com"}) == "to"
    batch = {"message": RECEIPT, "recipients": [{"subscriber": "p0"}, {"subscriber": "nobody"}]}
    assert await fault("/messages/batch", batch) == "recipients.1.subscriber"
    live = await new_project(is_test=False)
    no_connector = {"to": "a@example.com", "message": RECEIPT}
    assert await fault("/messages", no_connector, live) == "message.connector"
    await api.post("/messages", good, key=api.project.public_key, expect=403)
    assert await api.items("/executions") == []


async def test_the_workflow_behind_sends_cannot_be_seen_or_changed(api):
    await api.post("/messages", {"to": "a@example.com", "message": RECEIPT})
    assert await api.items("/workflows") == []
    await api.delete("/workflows/(messages)", expect=409)
    await api.post("/workflows/(messages)/publish", expect=409)
    await api.post("/workflows/(messages)/executions", expect=409)


async def test_a_transactional_send_goes_ahead_of_a_queued_campaign(api, mail):
    await api.put("/connectors/mail", mail.connector(security="starttls"))
    await api.add_people(150)
    await api.publish(workflow(email()))
    await api.start()
    await api.settle()
    await api.post(
        "/messages", {"to": "reset@example.com", "message": RECEIPT, "data": {"total": 1}}
    )
    await api.settle()
    await api.put("/connectors/mail", mail.connector(connections=1))
    await api.settle()
    assert (mail.recipients[0], len(mail.recipients)) == ("reset@example.com", 151)


async def test_a_preview_shows_what_a_person_would_get_and_sends_nothing(new_project):
    api = await new_project(is_test=False)
    await api.add_people(1, locale="es")
    push = {"title": "Hi {{ subscriber.name }}", "body": "{{ subscriber.attributes.plan }}"}
    body = {"channel": "push", "message": push, "subscriber": "p0"}
    assert await api.post("/messages/preview", body) == {
        "message": {"title": "Hi Person 0", "body": "[subscriber.attributes.plan]"},
        "missing": ["subscriber.attributes.plan"],
    }
    body = {"message": RECEIPT, "subscriber": "p0", "data": {"total": 3}}
    html = (await api.post("/messages/preview", body))["message"]["html"]
    assert html.startswith("<p>3</p>") and "Darse de baja" in html
    await api.post("/messages/preview", {"message": {"template": "none"}}, expect=422)
    assert await api.items("/deliveries") == []
