from rumbo.conversations import routing
from tests.support.chats import ON_MESSAGE, add_members, menu, say
from tests.support.documents import workflow
from tests.support.members import sign_in
from tests.support.twilio import TwilioServer, signed_form
from tests.support.whatsapp import message, template


async def test_a_member_takes_over_replies_and_hands_back(api, whatsapp):
    diana = await sign_in(api, "editor", name="Diana")
    await api.publish(menu())
    await whatsapp.say("Hola")
    [chat] = await diana.items("/chats")
    path = f"/chats/{chat['id']}"
    assert (await diana.post(f"{path}/take-over"))["assignee"]["name"] == "Diana"
    assert [run["status"] for run in await api.items("/runs")] == ["cancelled"]
    await diana.post(f"{path}/messages", {"text": "Soy Diana {{ x }}", "member": "x@example.com"})
    await whatsapp.say("Gracias")
    assert whatsapp.texts == ["Menú", "Soy Diana {{ x }}"]

    first = await diana.get(f"{path}/messages", limit=3)
    rest = await diana.get(f"{path}/messages", cursor=first["next"])
    assert [(one["text"], one["author"]) for one in first["items"] + rest["items"]] == [
        ("Gracias", None),
        ("Soy Diana {{ x }}", "Diana"),
        ("Menú", None),
        ("Hola", None),
    ]
    await diana.post(f"{path}/hand-back")
    await whatsapp.say("Otra cosa")
    assert whatsapp.texts[2:] == ["Menú"]
    await api.post(f"{path}/messages", {"text": "Hola", "member": diana.member.email})
    assert (await api.items(f"{path}/messages"))[0]["author"] == "Diana"


async def test_a_reply_needs_the_window_and_the_permission(api, whatsapp, new_project):
    await whatsapp.say("Hola")
    [chat] = await api.items("/chats")
    path, reply = f"/chats/{chat['id']}/messages", {"text": "Hola"}
    await (await sign_in(api, "viewer")).post(path, reply, expect=403)
    await (await new_project()).get(path, expect=404)
    await api.post(path, {"text": "x" * 4097}, expect=422)
    await api.advance(hours=25)
    assert "24 hours" in (await api.post(path, reply, expect=409))["detail"]


async def test_a_members_template_is_taken_as_typed_and_obeys_an_opt_out(api, whatsapp):
    whatsapp.templates = [template("retomar", "Hola {{1}}")]
    await whatsapp.say("Hola")
    [chat] = await api.items("/chats")

    async def send(text, **options):
        components = [{"type": "body", "parameters": [{"text": text}]}]
        body = {"template_name": "retomar", "language_code": "es", "components": components}
        await api.post(f"/chats/{chat['id']}/templates", body, **options)
        await api.settle()

    await send(" ", expect=422)
    await send("Ana\n{{ subscriber.name }} {% 5 {{")
    await whatsapp.say("BAJA")
    await send("Ana")
    [sent] = whatsapp.sent
    assert (
        sent["template"]["components"][0]["parameters"][0]["text"]
        == "Ana {{ subscriber.name }} {% 5 {{"
    )
    assert [one["status"] for one in await api.items("/deliveries")] == ["skipped", "sent"]


async def test_chats_are_listed_by_activity_and_filtered_by_assignee(api, whatsapp):
    await add_members(api, "Carlos")
    for sender in ("50255550101", "50255550102", "50255550101"):
        await whatsapp.say("Hola", sender=sender)
    await api.put("/subscribers/chat:+50255550102/crm", {"seller": "carlos@example.com"})

    async def addresses(**query):
        return [chat["address"][-1] for chat in await api.items("/chats", **query)]

    assert await addresses() == ["1", "2"]
    assert await addresses(assignee="carlos@example.com") == ["2"]
    assert await addresses(assignee="none") == ["1"]


async def test_the_simulator_needs_no_account_and_reaches_none(api, whatsapp, new_project):
    await api.publish(menu())
    contact = {"phone": "+502 5555 0101", "name": "Ana"}
    await api.post("/simulator/messages", contact | {"text": "Hola"})
    await api.settle()
    chat = (await api.get("/simulator/chat", phone=contact["phone"]))["chat"]
    question = (await api.items(f"/chats/{chat['id']}/messages"))[0]
    tap = {"text": "Ventas", "button_id": "ventas", "replying_to": question["id"]}
    await api.post("/simulator/messages", contact | tap)
    await api.settle()
    latest = (await api.items(f"/chats/{chat['id']}/messages"))[0]
    assert (latest["direction"], latest["text"], whatsapp.sent) == ("out", "Ventas", [])
    live = await new_project(is_test=False)
    await live.post("/simulator/messages", contact | {"text": "Hola"}, expect=409)


async def test_a_message_that_cannot_be_taken_in_waits_and_holds_up_no_other(
    api, whatsapp, monkeypatch
):
    store = routing.store_messages

    async def faulty(tx, messages):
        if any(one.text == "fault" for one in messages):
            raise RuntimeError
        return await store(tx, messages)

    await api.publish(workflow(say("{{ trigger.message_text }}"), trigger=ON_MESSAGE))
    with monkeypatch.context() as patch:
        patch.setattr(routing, "store_messages", faulty)
        await whatsapp.deliver(message(text={"body": "fault"}))
        await whatsapp.say("fine", sender="50255550102")
    await api.advance(minutes=6)
    assert whatsapp.texts == ["fine", "fault"]


async def test_a_contacts_file_is_fetched_from_whatsapp_and_never_shown_as_a_page(api, whatsapp):
    whatsapp.files = {"1": ("image/png", b"png"), "2": ("text/html", b"<script>")}
    await whatsapp.deliver(*(message(document={"id": id}) for id in "123"))
    await api.settle()
    [chat] = await api.items("/chats")
    path = f"/chats/{chat['id']}/messages"
    gone, page, photo = [
        await api.http.get(f"/api{path}/{one['id']}/media") for one in await api.items(path)
    ]
    assert (photo.headers["Content-Type"], photo.content) == ("image/png", b"png")
    assert (page.headers["Content-Type"], gone.status_code) == ("application/octet-stream", 409)


async def test_an_sms_enters_the_same_way_and_is_answered_by_sms(api, whatsapp):
    await api.publish(menu())
    async with TwilioServer() as twilio:
        url = (await api.put("/connectors/sms", twilio.connector()))["inbound_url"]
        for number, text in enumerate(("Hola", "1", "Baja")):
            form = {
                "MessageSid": f"IN{number}",
                "From": "+50255550101",
                "Body": text,
                "NumMedia": "0",
            }
            (await api.http.post(**signed_form(url, **form))).raise_for_status()
            await api.settle()
    assert [one["Body"] for one in twilio.messages] == ["Menú\n1. Ventas\n2. Soporte", "Ventas"]
    assert [chat["channel"] for chat in await api.items("/chats")] == ["sms"]
    assert [row["channel"] for row in await api.sql("SELECT channel FROM opt_outs")] == ["sms"]


async def test_paging_a_chat_loses_no_message_of_the_same_instant(api, whatsapp):
    await api.publish(menu())
    await whatsapp.say("Hola")
    await whatsapp.say("Gracias")
    [chat] = await api.items("/chats")
    path = f"/chats/{chat['id']}/messages"
    async with api.runtime.transaction(api.project.id) as tx:
        await tx.execute("UPDATE chat_messages SET received_at = $1", tx.now)
        await tx.execute("UPDATE deliveries SET created_at = $1", tx.now)

    pages = [await api.get(path, limit=1)]
    while cursor := pages[-1]["next"]:
        pages.append(await api.get(path, limit=1, cursor=cursor))
    assert len(pages) >= 3
    assert [one for page in pages for one in page["items"]] == await api.items(path)
