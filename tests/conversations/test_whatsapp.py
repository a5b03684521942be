import asyncio

import pytest

from rumbo.delivery import callback_groups
from rumbo.errors import Conflict
from tests.support.chats import ON_MESSAGE, ask, menu, say
from tests.support.documents import act, workflow
from tests.support.whatsapp import VERIFY_TOKEN, envelope, message, signed, template


def offer(*values, **config):
    parameters = [{"type": "text", "text": value} for value in values]
    components = [{"type": "body", "parameters": parameters}]
    return act(
        "comms.send_template",
        template_name="oferta",
        language_code="es",
        components=components,
        **config,
    )


async def campaign(api, *actions, phone="+50255550101", **fields):
    await api.put("/subscribers/ana", {"phone": phone, **fields})
    await api.publish(workflow(*actions))
    await api.start({"subscribers": ["ana"]})
    await api.settle()


async def the_run(api):
    [run] = await api.items("/runs")
    return run


async def test_the_handshake_needs_the_verify_token(api, whatsapp):
    query = {"hub.mode": "subscribe", "hub.challenge": "1158", "hub.verify_token": VERIFY_TOKEN}
    answer = await api.http.get(whatsapp.inbound_url, params=query)
    assert (answer.status_code, answer.text) == (200, "1158")
    wrong = await api.http.get(whatsapp.inbound_url, params=query | {"hub.verify_token": "ñ"})
    assert wrong.status_code == 403


async def test_a_webhook_with_a_wrong_signature_stores_nothing(api, whatsapp):
    raw, headers = signed(envelope(messages=[message(text={"body": "Hola"})]))
    for body, given in ((raw + b" ", headers), (raw, {})):
        answer = await api.http.post(whatsapp.inbound_url, content=body, headers=given)
        assert answer.status_code == 401
    await api.settle()
    assert await api.items("/subscribers") == []


async def test_webhooks_that_share_a_commit_each_get_their_own_answer(api, whatsapp, monkeypatch):
    take = callback_groups.take_notices

    async def faulty(tx, connector, notices):
        await take(tx, connector, notices)
        if any(notice.text == "fault" for notice in notices):
            raise Conflict("It cannot be stored.")

    async def post(text):
        raw, headers = signed(envelope(messages=[message(text={"body": text})]))
        raw += b" " * (text == "altered")
        return (await api.http.post(whatsapp.inbound_url, content=raw, headers=headers)).status_code

    monkeypatch.setattr(callback_groups, "take_notices", faulty)
    texts = ["fine", "altered", "fault", "fine"] * 5
    assert await asyncio.gather(*map(post, texts)) == [200, 401, 409, 200] * 5
    await api.settle()
    assert [row["text"] for row in await api.sql("SELECT text FROM chat_messages")] == ["fine"] * 10


async def test_batched_repeated_and_unordered_webhooks(api, whatsapp):
    await api.publish(
        workflow(say("{{ trigger.message_text }}"), trigger=ON_MESSAGE, reentry={"rule": "once"})
    )
    late, early = message(text={"body": "segundo"}), message(text={"body": "primero"}, ago=3)
    others = [message(f"5025555{n:04}", text={"body": "otro"}) for n in range(200, 230)]
    await whatsapp.deliver(late, early, {"id": "odd", "from": "50255550101"}, *others)
    await whatsapp.deliver(late, *others)
    await whatsapp.post(
        envelope(number_id="9", messages=[message("50255559999", text={"body": "x"})])
    )
    await api.settle()
    assert sorted(whatsapp.texts) == ["otro"] * 30 + ["primero"]
    assert sum(chat["unread"] for chat in await api.items("/chats")) == 32


async def test_statuses_never_move_backwards(api, whatsapp):
    whatsapp.templates = [template("oferta", "Hola")]
    await campaign(api, offer())
    for status in ("read", "delivered", "sent"):
        await whatsapp.report(whatsapp.sent[0], status)
    assert [one["status"] for one in await api.items("/deliveries")] == ["read"]


@pytest.mark.parametrize("overtakes", [False, True])
async def test_a_failure_by_webhook_stops_the_wait_with_its_cause(api, whatsapp, overtakes):
    async def fail(sent):
        await whatsapp.report(sent, "failed", 131047)

    whatsapp.before_answering = fail if overtakes else None
    await api.publish(menu())
    await whatsapp.say("Hola")
    await fail(whatsapp.sent[0])
    await api.settle()
    run = await the_run(api)
    assert run["status"] == "paused_error"
    assert "has not written in the last 24 hours" in run["error"]
    assert [one["status"] for one in await api.items("/deliveries")] == ["dead"]


@pytest.mark.parametrize("overtakes", [False, True])
async def test_a_passing_failure_by_webhook_is_tried_again_once(api, whatsapp, overtakes):
    async def fail(sent):
        await whatsapp.report(sent, "failed", 131016)

    whatsapp.before_answering = fail if overtakes else None
    await api.publish(menu())
    await whatsapp.say("Hola")
    whatsapp.before_answering = None
    for _ in range(3):
        await fail(whatsapp.sent[0])
        await whatsapp.report(whatsapp.sent[0], "sent")
        await api.advance(seconds=31)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["attempts"], len(whatsapp.sent)) == ("sent", 2, 2)
    await whatsapp.tap(whatsapp.sent[1]["interactive"]["action"]["buttons"][0]["reply"]["id"])
    assert (await the_run(api))["context"]["reply"]["button_id"]


@pytest.mark.parametrize(("arrives", "outcome"), [(False, ("dead", 3)), (True, ("delivered", 1))])
async def test_late_failures_end_with_the_tries_or_an_arrival(api, whatsapp, arrives, outcome):
    await api.publish(menu())
    await whatsapp.say("Hola")
    for _ in range(4):
        await whatsapp.report(whatsapp.sent[-1], "failed", 130429)
        if arrives:
            await whatsapp.report(whatsapp.sent[-1], "delivered")
        await api.advance(seconds=31)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], len(whatsapp.sent)) == outcome
    assert (await the_run(api))["status"] == ("waiting_for_reply" if arrives else "paused_error")


async def test_a_later_wait_hears_a_tap_on_the_message_that_was_sent_again(api, whatsapp):
    whatsapp.templates = [template("oferta", "Hola")]
    wait = act("flow.wait_for_reply", timeout_duration=1, timeout_unit="days")
    await campaign(api, offer(), wait)
    await whatsapp.report(whatsapp.sent[0], "failed", 131000)
    await api.advance(seconds=31)
    _, again = whatsapp.sent
    tap = message(button={"text": "Sí", "payload": "yes"}, context={"id": again["id"]})
    await whatsapp.deliver(tap)
    await api.settle()
    assert (await the_run(api))["context"]["reply"]["button_id"] == "yes"


async def test_free_text_outside_the_window_pauses_the_run_with_a_plain_cause(api, whatsapp):
    await campaign(api, say("Hola"))
    assert "only a template can be sent" in (await the_run(api))["error"]


async def test_throttling_costs_no_try_and_a_bad_token_holds_the_messages(api, whatsapp):
    whatsapp.templates, whatsapp.refusals = [template("oferta", "Hola")], [130429, 190]
    await campaign(api, offer())
    assert "access token" in (await api.get("/connectors/whatsapp"))["error"]
    await api.advance(minutes=1)
    [delivery] = await api.items("/deliveries")
    assert (delivery["status"], delivery["attempts"]) == ("sent", 1)


async def test_a_template_variable_is_tidied_and_a_missing_one_is_named(api, whatsapp):
    whatsapp.templates = [template("oferta", "Hola {{1}}")]
    actions = offer("{{ subscriber.name }}"), offer("{{ subscriber.attributes.code }}")
    await campaign(api, *actions, name="a\nb\tc      d")
    [sent] = whatsapp.sent
    assert sent["template"]["components"][0]["parameters"][0]["text"] == "a b c d"
    assert "subscriber.attributes.code" in (await the_run(api))["error"]


async def test_the_approved_templates_are_listed_through_all_pages(api, whatsapp):
    buttons = {
        "type": "BUTTONS",
        "buttons": [{"type": "URL", "text": "Ver", "url": "https://example.com/{{1}}"}],
    }
    whatsapp.templates = [template(f"t{n}", "{{2}} {{1}}", buttons) for n in range(150)]
    whatsapp.templates.append(template("paused", "x", status="PAUSED"))
    listed = await api.items("/whatsapp-templates")
    assert len(listed) == 150
    assert [(p["type"], p["variables"]) for p in listed[0]["parts"]] == [
        ("body", ["1", "2"]),
        ("button", ["1"]),
    ]
    await whatsapp.connect(api, access_token="expired")
    assert "access token" in (await api.get("/whatsapp-templates", expect=409))["detail"]


@pytest.mark.parametrize(
    ("stored", "sender", "same"),
    [
        ("+52 55 5550 0142", "5215555500142", True),
        ("+52 1 55 5550 0142", "525555500142", True),
        ("+54 11 5555 0142", "5491155550142", True),
        ("+55 31 98555 0142", "553185550142", True),
        ("+55 31 93555 0142", "553135550142", False),
    ],
)
async def test_spellings_of_a_number_lead_to_one_person(api, whatsapp, stored, sender, same):
    whatsapp.templates = [template("oferta", "Hola")]
    await campaign(api, offer(response_policy={}), phone=stored)
    await whatsapp.say("Sí", sender=sender)
    assert (await the_run(api))["status"] == ("completed" if same else "waiting_for_reply")
    assert len(await api.items("/subscribers")) == (1 if same else 2)


async def test_the_number_that_whatsapp_answers_with_leads_to_the_same_person(api, whatsapp):
    whatsapp.templates, whatsapp.wa_ids = (
        [template("oferta", "Hola")],
        {"+50255550101": "50244440101"},
    )
    await campaign(api, offer(response_policy={}))
    await whatsapp.say("Sí", sender="50244440101")
    assert (await the_run(api))["status"] == "completed"


async def test_someone_with_only_a_user_id_is_answered_and_later_recognised(api, whatsapp):
    user_id = "GT.900100200300400"
    await api.publish(workflow(ask("Hola", "si"), say("Listo"), trigger=ON_MESSAGE))
    await whatsapp.say("Hola", sender=None, user_id=user_id)
    [stranger] = await api.items("/subscribers")
    assert stranger["phone"] is None
    assert (whatsapp.sent[0]["recipient"], whatsapp.sent[0].get("to")) == (user_id, None)

    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    await whatsapp.tap("si", user_id=user_id)
    assert whatsapp.texts == ["Hola", "Listo"]
    assert [one["external_id"] for one in await api.items("/subscribers")] == ["ana"]
    assert [one["subscriber"] for one in await api.items("/chats")] == ["ana"]


async def test_a_changed_number_or_user_id_stays_the_same_person(api, whatsapp):
    await whatsapp.say("Hola", user_id="GT.1")
    await whatsapp.deliver(message(system={"type": "user_changed_number", "wa_id": "50255550177"}))
    change = {"type": "user_changed_user_id", "previous_user_id": "GT.1", "user_id": "GT.2"}
    await whatsapp.deliver(message(None, system=change))
    await whatsapp.say("Soy yo", sender=None, user_id="GT.2")
    [subscriber] = await api.items("/subscribers")
    assert subscriber["phone"] == "+50255550177"


async def test_the_next_owner_of_a_number_is_somebody_else(api, whatsapp):
    await whatsapp.say("Hola")
    await whatsapp.deliver(message(system={"type": "user_changed_number", "wa_id": "50255550177"}))
    await api.settle()
    await whatsapp.deliver(message(text={"body": "Hola"}), name="Beto")
    await api.settle()
    people = {one["name"]: one["phone"] for one in await api.items("/subscribers")}
    assert people == {"Ana": "+50255550177", "Beto": "+50255550101"}


async def test_once_a_wrong_number_is_corrected_its_owner_is_a_stranger(api, whatsapp):
    await api.put("/subscribers/marta", {"phone": "+50255550101", "name": "Marta"})
    await api.publish(workflow(say("{{ subscriber.name }}"), trigger=ON_MESSAGE))
    await whatsapp.say("Número equivocado", user_id="GT.1")
    await api.put("/subscribers/marta", {"phone": "+50255550102"})
    await whatsapp.say("Hola", user_id="GT.1")
    assert whatsapp.texts == ["Marta", "Ana"]


async def test_orders_and_forms_are_readable_and_a_call_setting_says_nothing(api, whatsapp):
    await api.publish(workflow(say("{{ trigger.message_text }}"), trigger=ON_MESSAGE))
    await whatsapp.deliver(
        message(interactive={"call_permission_reply": {"response": "accept"}}),
        message(order={"product_items": [{"product_retailer_id": "MESA", "quantity": 2}]}),
        message(interactive={"nfm_reply": {"response_json": '{"talla":"M"}'}}),
    )
    await api.settle()
    assert sorted(whatsapp.texts) == ["2 x MESA", '{"talla":"M"}']
    assert len(await api.items("/runs")) == 2


async def test_the_rate_for_one_contact_is_waited_out(api, whatsapp):
    whatsapp.templates, whatsapp.refusals = [template("oferta", "Hola")], [131056] * 4
    await campaign(api, offer())
    await api.advance(seconds=1 + 4 + 16 + 64)
    assert whatsapp.texts == ["oferta"]


@pytest.mark.parametrize("word", ["STOP", " baja. "])
async def test_stop_ends_the_conversation_and_marketing_until_start(api, whatsapp, word):
    whatsapp.templates = [template("oferta", "Hola")]
    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    await api.publish(menu(), "menu")
    await whatsapp.say("Hola")
    await whatsapp.say(word)
    assert (await the_run(api))["status"] == "cancelled"
    await campaign(api, offer())
    assert whatsapp.texts == ["Menú"]
    await whatsapp.say("Una pregunta")
    assert whatsapp.texts == ["Menú", "Menú"]
    await whatsapp.say("alta")
    await campaign(api, offer())
    assert whatsapp.texts[2:] == ["oferta"]


async def test_metas_marketing_stop_holds_against_an_older_resume(api, whatsapp):
    whatsapp.templates = [template("oferta", "Hola")]
    await api.put("/subscribers/ana", {"phone": "+525555500142"})
    for value, timestamp in (("stop", 1_700_000_009), ("resume", 1_700_000_000)):
        choice = {"wa_id": "5215555500142", "category": "marketing_messages", "value": value}
        await whatsapp.post(
            envelope("user_preferences", user_preferences=[choice | {"timestamp": timestamp}])
        )
        await api.settle()
    await campaign(api, offer(), offer(transactional=True), phone="+525555500142")
    assert [one["status"] for one in await api.items("/deliveries")] == ["sent", "skipped"]


async def test_the_connectors_can_be_tried(api, whatsapp, zauru):
    async def verdicts():
        keys = ("whatsapp", "zauru")
        return [(await api.post(f"/connectors/{key}/test"))["result"] for key in keys]

    await zauru.connect(api, [])
    assert await verdicts() == ["connected", "connected"]
    await whatsapp.connect(api, access_token="expired")
    await zauru.connect(api, [], api_key="wrong")
    assert await verdicts() == ["failed", "failed"]
