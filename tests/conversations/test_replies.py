import asyncio

from rumbo.work.lanes import Lane, work_lane
from tests.support.chats import ON_MESSAGE, ask, listen, menu, say
from tests.support.documents import act, delay, where, workflow
from tests.support.whatsapp import message, template

PHONE = "+50255550101"


async def statuses(api, **query):
    return [run["status"] for run in reversed(await api.items("/runs", **query))]


async def heard(api):
    [chat] = await api.items("/chats")
    messages = reversed(await api.items(f"/chats/{chat['id']}/messages"))
    return [one["text"] for one in messages if one["direction"] == "in"]


async def test_a_menu_is_answered_and_a_closing_thanks_does_not_restart_it(api, whatsapp):
    preset = (await api.items("/workflows/trigger-presets"))[0]
    await api.publish(menu(reentry=preset["reentry"]) | {"trigger": preset["trigger"]})
    await whatsapp.say("Hola")
    assert await statuses(api) == ["waiting_for_reply"]
    await whatsapp.tap("ventas")
    await whatsapp.say("gracias")
    assert whatsapp.texts == ["Menú", "Ventas"]
    assert await statuses(api) == ["completed"]
    await api.advance(hours=13)
    await whatsapp.say("Hola de nuevo")
    assert whatsapp.texts[2:] == ["Menú"]


async def test_presets_start_on_the_first_message_or_on_a_keyword(api, whatsapp):
    for preset in (await api.items("/workflows/trigger-presets"))[1:]:
        await api.publish(workflow(say(preset["id"]), trigger=preset["trigger"]), preset["id"])
    for text in ("Hola", "¿Hay alguien?", "¿El PRECIO?"):
        await whatsapp.say(text)
    assert whatsapp.texts == ["first_message", "keyword"]


async def test_silence_goes_to_the_timeout_step(api, whatsapp):
    await api.publish(menu())
    await whatsapp.say("Hola")
    await api.advance(hours=2, seconds=5)
    assert whatsapp.texts == ["Menú", "¿Sigues ahí?"]


async def test_a_delay_hears_nothing_and_nobody_enters_twice(api, whatsapp):
    await api.publish(
        workflow(delay(1, "hours"), listen(), say("{{ reply.text }}"), trigger=ON_MESSAGE)
    )
    await whatsapp.say("uno")
    await whatsapp.say("dos")
    await api.advance(minutes=61)
    assert await statuses(api) == ["waiting_for_reply"]
    await whatsapp.say("tres")
    assert whatsapp.texts == ["tres"]


async def test_a_button_of_an_earlier_question_is_not_the_answer(api, whatsapp):
    actions = ask("A", "si", "no"), say("¿Pedido?"), listen(), say("Pedido {{ reply.text }}")
    await api.publish(workflow(*actions, trigger=ON_MESSAGE))
    await whatsapp.say("Hola")
    await whatsapp.tap("si")
    await whatsapp.tap("no", on=whatsapp.sent[0])
    await whatsapp.deliver(
        message(reaction={"emoji": "👍"}), message(text={"body": "tarde"}, ago=5)
    )
    await api.settle()
    assert await statuses(api) == ["waiting_for_reply"]
    await whatsapp.say("1042")
    assert whatsapp.texts == ["A", "¿Pedido?", "Pedido 1042"]


async def test_two_messages_at_once_make_one_run_and_resume_it_once(api, whatsapp):
    await api.publish(menu())
    for texts in (("a", "b"), ("c", "d")):
        await asyncio.gather(*(whatsapp.deliver(message(text={"body": text})) for text in texts))
        await asyncio.gather(api.settle(), api.settle())
    assert whatsapp.texts in (["Menú", "Dijiste: c"], ["Menú", "Dijiste: d"])
    assert await statuses(api) == ["completed"]
    assert sorted(await heard(api)) == ["a", "b", "c", "d"]
    assert len(await api.items("/subscribers")) == 1


async def test_a_tap_that_overtakes_the_sends_own_answer_counts(api, whatsapp):
    await api.publish(menu())

    async def tap_at_once(sent):
        whatsapp.before_answering = None
        await whatsapp.tap("ventas", on=sent, settle=False)
        await take_arrivals(api)

    whatsapp.before_answering = tap_at_once
    await whatsapp.say("Hola")
    assert whatsapp.texts == ["Menú", "Ventas"]
    assert await statuses(api) == ["completed"]


async def test_a_text_that_overtakes_it_reaches_the_wait_that_follows(api, whatsapp):
    await api.publish(
        workflow(say("¿Pedido?"), listen(), say("{{ reply.text }}"), trigger=ON_MESSAGE)
    )

    async def answer_at_once(_sent):
        whatsapp.before_answering = None
        await whatsapp.deliver(message(text={"body": "1042"}))
        await take_arrivals(api)

    whatsapp.before_answering = answer_at_once
    await whatsapp.say("Hola")
    assert whatsapp.texts == ["¿Pedido?", "1042"]


async def take_arrivals(api):
    [lane] = await api.sql("SELECT id, project_id, kind, pool, key FROM lanes WHERE kind = 'chats'")
    await work_lane(api.runtime, Lane(*lane))


async def test_a_reply_just_as_the_timeout_fires_resumes_the_run_once(api, whatsapp):
    await api.publish(menu(reentry={"cooldown_hours": 1}))
    await whatsapp.say("Hola")
    await api.sql("UPDATE runs SET wake_at = now()")
    await whatsapp.tap("ventas")
    assert whatsapp.texts in (["Menú", "Ventas"], ["Menú", "¿Sigues ahí?"])
    assert await statuses(api) == ["completed"]
    assert await heard(api) == ["Hola", "Ventas"]


async def test_of_several_runs_the_tapped_one_answers_or_else_the_last_to_ask(api, whatsapp):
    await api.put("/subscribers/ana", {"phone": PHONE})
    await whatsapp.say("Hola")
    for key in "abc":
        await api.publish(workflow(ask(key, "si"), say(key + " {{ reply.text }}")), key)
        await api.start({"subscribers": ["ana"]}, key)
        await api.settle()
    await whatsapp.tap("si", on=whatsapp.sent[0])
    await whatsapp.say("texto")
    assert whatsapp.texts[3:] == ["a Si", "c texto"]
    assert await statuses(api, workflow="b") == ["waiting_for_reply"]


async def test_a_paused_run_gets_its_reply_when_it_is_resumed(api, whatsapp):
    await api.publish(menu())
    await whatsapp.say("Hola")
    [run] = await api.items("/runs")
    await api.post(f"/runs/{run['id']}/pause")
    await whatsapp.tap("ventas")
    assert whatsapp.texts == ["Menú"]
    await api.post(f"/runs/{run['id']}/resume")
    await api.settle()
    assert whatsapp.texts == ["Menú", "Ventas"]


async def test_a_campaigns_template_is_answered_with_its_quick_reply(api, whatsapp):
    whatsapp.templates = [template("oferta", "Hola")]
    await api.put("/subscribers/ana", {"phone": PHONE})
    offer = act(
        "comms.send_template", template_name="oferta", language_code="es", response_policy={}
    )
    await api.publish(workflow(offer, say("{{ reply.button_id }}")))
    await api.start()
    await api.settle()
    await whatsapp.deliver(message(button={"payload": "quiero", "text": "Sí"}))
    await api.settle()
    assert whatsapp.texts == ["oferta", "quiero"]


async def test_conditions_see_the_message(api, whatsapp):
    conditions = [where("trigger.message_type", "eq", "image"), where("trigger.lead_id", "exists")]
    trigger = ON_MESSAGE | {"conditions": conditions}
    await api.publish(
        workflow(say("{{trigger.sender_name}}: {{trigger.message_text}}"), trigger=trigger)
    )
    await whatsapp.deliver(
        message(text={"body": "no"}), message(image={"id": "1", "caption": "mi\0 foto"})
    )
    await api.settle()
    assert whatsapp.texts == ["Ana: mi foto"]
