from tests.support.documents import act, email, workflow


async def test_secrets_are_encrypted_and_never_returned(api, receiver, caplog):
    url = f"{receiver.url}/hook?token=s3cret-1"
    connector = receiver.connector(url=url, secret="s3cret-2", headers={"X-Api-Key": "s3cret-3"})
    seen = [await api.put("/connectors/crm", connector), await api.items("/connectors")]
    connector["config"]["timeout_seconds"] = "s3cret-4"
    seen.append(await api.put("/connectors/crm", connector, expect=422))
    seen.append(await api.sql("SELECT c::text, encode(sealed_config, 'escape') FROM connectors c"))
    assert "s3cret" not in str(seen) + caplog.text


async def test_a_config_sent_back_as_shown_keeps_its_secrets(api, receiver):
    connector = receiver.connector(url=f"{receiver.url}/?t=1", secret="s", headers={"X-Key": "k"})
    shown = await api.put("/connectors/crm", connector)
    await api.put(
        "/connectors/crm", {"type": "webhook", "config": shown["config"] | {"method": "PUT"}}
    )
    await api.publish(workflow(act("webhook.send")))
    await api.post("/workflows/flow/executions")
    await api.settle()
    [request] = receiver.requests
    assert (request.method, request.path, request.headers["X-Key"]) == ("PUT", "/?t=1", "k")
    assert "X-Rumbo-Signature" in request.headers


async def test_a_stored_password_does_not_follow_the_connector_to_another_host(api, mail):
    await api.put("/connectors/mail", mail.connector(username="shop", password="s3cret"))
    moved = mail.connector(username="shop", host="mail.example.com")
    refusal = await api.put("/connectors/mail", moved, expect=422)
    assert refusal["errors"][0]["path"] == "config.password"


async def test_a_connector_with_unsent_messages_cannot_be_deleted(api, receiver):
    receiver.answer(500)
    await api.put("/connectors/crm", receiver.connector(max_attempts=2))
    await api.publish(workflow(act("webhook.send")))
    await api.post("/workflows/flow/executions")
    await api.settle()
    await api.delete("/connectors/crm", expect=409)
    await api.advance(minutes=1)
    await api.delete("/connectors/crm")
    assert await api.items("/connectors") == []


async def test_a_second_connector_changes_no_live_workflow(api, mail):
    await api.put("/connectors/first", mail.connector(from_address="first@example.com"))
    await api.publish(workflow(email()))
    await api.put("/connectors/added", mail.connector(from_address="added@example.com"))
    await api.add_people(1)
    await api.start()
    await api.settle()
    assert mail.messages[0]["From"] == "first@example.com"
    assert "Name one" in (await api.post("/workflows/flow/publish", expect=422))["detail"]
